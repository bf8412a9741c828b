package eval

// unpaired gives as many of the left as possible a partner of their own on the right, and returns the others.
// Taking the first that fits would not do: a loose pattern could take the only partner of a strict one.
func unpaired[L, R any](left []L, right []R, fits func(L, R) bool) (alone []L) {
	candidates := make([][]int, len(left))
	for l := range left {
		for r := range right {
			if fits(left[l], right[r]) {
				candidates[l] = append(candidates[l], r)
			}
		}
	}
	partner := map[int]int{}
	var pair func(l int, tried map[int]bool) bool
	pair = func(l int, tried map[int]bool) bool {
		for _, r := range candidates[l] {
			if tried[r] {
				continue
			}
			tried[r] = true
			if other, taken := partner[r]; !taken || pair(other, tried) {
				partner[r] = l
				return true
			}
		}
		return false
	}
	for l := range left {
		if !pair(l, map[int]bool{}) {
			alone = append(alone, left[l])
		}
	}
	return alone
}

// inOrder reports whether the calls match the patterns one after the other, once some that may be skipped are.
func inOrder(patterns []callPattern, calls []*madeCall, maySkip func(*madeCall) bool) bool {
	// reached[n] says that the calls so far can account for the first n patterns.
	reached := make([]bool, len(patterns)+1)
	reached[0] = true
	for _, call := range calls {
		for n := len(patterns); n >= 0; n-- {
			reached[n] = reached[n] && maySkip(call) || n > 0 && reached[n-1] && patterns[n-1].matches(call)
		}
	}
	return reached[len(patterns)]
}

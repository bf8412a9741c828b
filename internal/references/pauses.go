package references

import "fmt"

// maxUnmatched ends the search, since each name that matches nothing is compared with all that there are.
const maxUnmatched = 20

// Unmatched warns of the patterns that match none of the sorted names. what is "tool" or "agent".
func Unmatched(what string, patterns, names []string) (warnings []string) {
	for _, pattern := range patterns {
		if len(warnings) < maxUnmatched && !matches(pattern, names) {
			mend := advice(closest(pattern, names), "Check its spelling.")
			warnings = append(warnings, fmt.Sprintf("%q matches no %s. %s", pattern, what, mend))
		}
	}
	return warnings
}

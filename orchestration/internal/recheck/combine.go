package recheck

import (
	"maps"
	"slices"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
)

// combine improves the first calls with those of the other two replies, each of which is nil if it has none that are valid.
func (c conversation) combine(calls, plain, listed []call) []call {
	if sameTools(calls, plain) && sameTools(calls, listed) {
		for i := range calls {
			c.outvote(calls[i], plain[i], listed[i])
		}
	}
	for _, other := range [][]call{plain, listed} {
		if c.coversMore(other, calls) {
			calls = other
		} else if sameTools(calls, other) {
			for i := range calls {
				c.adopt(calls[i], other[i], parametersOf(calls[i].tool), nil)
			}
		}
	}
	return calls
}

func sameTools(a, b []call) bool { return slices.EqualFunc(a, b, call.hasToolOf) }

// outvote takes what two replies agree on against the first, unless only the first has the conversation on its side.
func (c conversation) outvote(first, second, third call) {
	for _, p := range parametersOf(first.tool) {
		old, value := first.arguments[p.Name], second.arguments[p.Name]
		if !jsonx.Equal(value, old) && jsonx.Equal(value, third.arguments[p.Name]) && (!c.knows(p.Name, old) || c.message.support(p.Name, value)) {
			first.set([]string{p.Name}, value)
		}
	}
}

// adopt takes each of another call's values that is better.
func (c conversation) adopt(into, from call, parameters []schema.Parameter, within []string) {
	for _, p := range parameters {
		path := append(slices.Clip(within), p.Name)
		if value := from.objectAt(within)[p.Name]; into.objectAt(path) != nil {
			c.adopt(into, from, membersOf(p), path)
		} else if c.improves(into, p, into.objectAt(within)[p.Name], value) {
			into.set(path, value)
		}
	}
}

// coversMore reports whether other has more calls to the same tools, none of them twice, that use more of the user's words and guess no more.
func (c conversation) coversMore(other, calls []call) bool {
	if len(other) <= len(calls) || c.guesses(other...)*len(calls) > c.guesses(calls...)*len(other) {
		return false
	}
	for i, each := range other {
		if !slices.ContainsFunc(calls, each.hasToolOf) || slices.ContainsFunc(other[:i], each.equals) {
			return false
		}
	}
	dropped := slices.ContainsFunc(calls, func(each call) bool { return !slices.ContainsFunc(other, each.hasToolOf) })
	before, after := c.usedBy(calls), c.usedBy(other)
	return !dropped && len(after) > len(before) && after.hasAll(before)
}

// usedBy returns the words of the calls' values that stand in the conversation.
func (c conversation) usedBy(calls []call) words {
	used := words{}
	for _, each := range calls {
		maps.Copy(used, wordsIn(each.arguments))
	}
	maps.DeleteFunc(used, func(word string, _ bool) bool { return !c.all[word] })
	return used
}

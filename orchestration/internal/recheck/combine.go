package recheck

import (
	"maps"
	"slices"

	"callyard.dev/callyard/internal/jsonx"
)

// reply is a reply's calls, all valid.
type reply struct {
	calls []call
	// forced says that the model was not free to leave an argument out.
	forced bool
}

// combine returns the calls that the replies vote for. The first reply is the one being checked.
func (c conversation) combine(replies []reply, serial bool) []call {
	first, lead := replies[0].calls, 0
	replies = slices.DeleteFunc(replies, func(r reply) bool { return len(r.calls) == 0 })
	// Words cannot tell "cancel A, and B" from "cancel A, but keep B", so no write is added or dropped.
	if !serial && !slices.ContainsFunc(first, call.writes) {
		lead = c.lead(replies)
	}
	voters := append([]reply{replies[lead]}, slices.Delete(slices.Clone(replies), lead, lead+1)...)
	voters = slices.DeleteFunc(voters, func(r reply) bool { return !sameTools(r.calls, replies[lead].calls) })
	used := wordsUsedBy(first)
	var calls []call
	for i, each := range replies[lead].calls {
		ballots := make([]ballot, len(voters))
		for j, voter := range voters {
			ballots[j] = ballot{counterpart(each, i, voter.calls).arguments, voter.forced}
		}
		parameters := parametersOf(each.tool.Schema)
		v := vote{conversation: c, used: maps.Clone(used), writes: each.writes()}
		maps.Copy(v.used, wordsOf(slices.Collect(maps.Keys(parameters.Properties))...))
		calls = append(calls, each.with(v.members(parameters, ballots, writtenFreely(each, replies))))
	}
	// A call made twice may be a payment made twice.
	if repeats(calls) > repeats(first) {
		return first
	}
	return calls
}

// lead picks the reply that decides which tools are called, and how often.
func (c conversation) lead(replies []reply) (lead int) {
	agreeing := func(with reply) int {
		return len(slices.DeleteFunc(slices.Clone(replies), func(r reply) bool { return !sameTools(r.calls, with.calls) }))
	}
	for i, each := range replies {
		if isAmong(each.calls, replies[0].calls) && agreeing(each) > agreeing(replies[lead]) {
			lead = i
		}
	}
	for i, each := range replies {
		if c.coversMore(each.calls, replies[lead].calls) {
			lead = i
		}
	}
	return lead
}

func toolsOf(calls []call) map[string]int {
	tools := map[string]int{}
	for _, each := range calls {
		tools[each.tool.Name]++
	}
	return tools
}

func sameTools(a, b []call) bool { return maps.Equal(toolsOf(a), toolsOf(b)) }

// isAmong reports whether some calls use no tool more often than the others do.
func isAmong(some, others []call) bool {
	own, limit := toolsOf(some), toolsOf(others)
	return !slices.ContainsFunc(some, func(each call) bool { return own[each.tool.Name] > limit[each.tool.Name] })
}

// counterpart finds the call that is most like one at a position, since another reply may have its calls in another order.
func counterpart(of call, position int, among []call) (found call) {
	most, required := -1, of.tool.Schema.Required()
	for _, other := range slices.Concat(among[position:], among[:position]) {
		shared := 0
		for name, value := range of.arguments {
			if jsonx.Equal(value, other.arguments[name]) {
				shared++
			}
		}
		for _, name := range required {
			if jsonx.Equal(of.arguments[name], other.arguments[name]) {
				shared += len(of.arguments) // these say what a call is about
			}
		}
		if other.hasToolOf(of) && shared > most {
			found, most = other, shared
		}
	}
	return found
}

// writtenFreely returns the arguments that the replies which were not forced have given a call's tool.
func writtenFreely(of call, replies []reply) (arguments []any) {
	for _, r := range replies {
		for _, each := range r.calls {
			if !r.forced && each.hasToolOf(of) {
				arguments = append(arguments, each.arguments)
			}
		}
	}
	return arguments
}

// coversMore reports whether other has more calls to the same tools, none of them twice, that use more of the user's words and guess no more.
func (c conversation) coversMore(other, calls []call) bool {
	if len(other) <= len(calls) || !isAmong(calls, other) || repeats(other) > 0 {
		return false
	}
	if c.guesses(other...)*len(calls) > c.guesses(calls...)*len(other) {
		return false
	}
	before, after := c.takenFromMessage(calls), c.takenFromMessage(other)
	return len(after) > len(before) && after.hasAll(before)
}

func wordsUsedBy(calls []call) words {
	used := words{}
	for _, each := range calls {
		maps.Copy(used, wordsIn([]any{each.tool.Name, each.arguments}))
	}
	return used
}

// takenFromMessage returns the words of the calls' values that stand in the latest message.
func (c conversation) takenFromMessage(calls []call) words {
	used := words{}
	for _, each := range calls {
		maps.Copy(used, wordsIn(each.arguments))
	}
	maps.DeleteFunc(used, func(word string, _ bool) bool { return !c.message[word] })
	return used
}

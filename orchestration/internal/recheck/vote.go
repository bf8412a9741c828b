package recheck

import (
	"slices"

	"callyard.dev/callyard/internal/jsonx"
)

// supportBonus gives a tie to a value that the user has said. More would undo conversions, as of euros to cents.
const supportBonus = 0.5

// ballot is what one reply has for a value, or nil.
type ballot struct {
	value  any
	forced bool
}

// vote decides the arguments of one call. A tie goes to the first ballot.
type vote struct {
	conversation
	// used has the words that the first reply has found a use for, and those of the arguments' names.
	used words
	// writes says that the call changes something, so that it takes both of the other replies to overrule the first.
	writes bool
}

// members decides each member of an object. free has that object as it was written by each reply that was not forced.
func (v vote) members(of parameter, ballots []ballot, free []any) object {
	decided := object{}
	for name, value := range asObject(ballots[0].value) {
		if _, listed := of.Properties[name]; !listed || value == nil {
			decided[name] = value
		}
	}
	for name, p := range of.Properties {
		var inner []ballot
		for _, b := range ballots {
			if members := asObject(b.value); members != nil {
				inner = append(inner, ballot{members[name], b.forced})
			}
		}
		var innerFree []any
		for _, each := range free {
			innerFree = append(innerFree, asObject(each)[name])
		}
		var value any
		switch {
		case asObject(inner[0].value) != nil && len(p.Properties) > 0:
			value = v.members(p, inner, innerFree)
		case v.writes:
			value = v.unanimous(name, inner)
		default:
			value = v.majority(name, slices.Contains(of.Required, name), inner, innerFree)
		}
		if value != nil {
			decided[name] = value
		}
	}
	return decided
}

// unanimous keeps the first value, unless both of the other replies have one that the user has said.
func (v vote) unanimous(name string, ballots []ballot) any {
	if last := ballots[len(ballots)-1].value; count(ballots[1:], last) == 2 && v.message.support(name, last) {
		return last
	}
	return ballots[0].value
}

// majority returns nil if the argument is to be left out.
func (v vote) majority(name string, required bool, ballots []ballot, free []any) (best any) {
	old := ballots[0].value
	// A model that has to give a value finds some words for it, so they count only if they have no other use.
	said := func(value any) bool {
		if value == true && count(ballots, false) >= count(ballots, true) {
			return false // naming a flag may be refusing it
		}
		return v.message.support(name, value) && (required || value == true || !v.used.hasAll(wordsIn(value)))
	}
	var cast []ballot
	for _, b := range ballots {
		wasFree := slices.ContainsFunc(free, func(value any) bool { return jsonx.Equal(value, b.value) })
		if b.forced && !required && !wasFree && !said(b.value) {
			b.value = nil
		}
		cast = append(cast, b)
	}
	// A value from the conversation gives way only to another from the latest message.
	settled := cast[0].value != nil && v.knows(name, old)
	most, supported := 0.0, false
	for _, b := range cast {
		score, isSupported := float64(count(cast, b.value)), said(b.value) || settled && jsonx.Equal(b.value, old)
		if isSupported {
			score += supportBonus
		}
		if b.value != nil && score > most && (isSupported || !settled) {
			best, most, supported = b.value, score, isSupported
		}
	}
	if !supported && !required && count(cast, best) <= count(cast, nil) {
		return nil
	}
	return best
}

func count(ballots []ballot, value any) int {
	return len(slices.DeleteFunc(slices.Clone(ballots), func(b ballot) bool { return !jsonx.Equal(b.value, value) }))
}

func asObject(value any) object {
	members, _ := value.(object)
	return members
}

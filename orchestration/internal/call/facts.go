package call

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
)

// What policy makes a call for.
const (
	ForFact   = "facts."
	ForVerify = "verify"
	ForPoll   = "poll"
)

// maxFactAge is how long a call may wait for a worker without its facts being fetched again. It doubles
// each time that they are, or a call behind a long backlog would never start.
const maxFactAge = 2 * time.Second

// FactSet is what has been looked up to judge a call.
type FactSet struct {
	Facts map[string]Fact `json:"facts,omitempty"`
	// FactsAt is when the last result came. It is zero once the call has waited for anything but a worker.
	FactsAt time.Time `json:"facts_at,omitzero"`
	// Refetches counts how often in a row they have grown old in the queue.
	Refetches int `json:"refetches,omitempty"`
}

// Fact is one look-up, under the name that [policy.Source] has for it. With no tool, it is a fact that was worked out from others.
type Fact struct {
	policy.LookUp
	// Call has made the look-up. Until that has ended, it and Result are empty.
	Call   string    `json:"call,omitempty"`
	Result api.Value `json:"result,omitempty"`
}

// IsKnown is false until a look-up has ended.
func (f Fact) IsKnown() bool { return f.Call != "" || f.Result != nil }

// FactResults returns the facts that are known, by name.
func (s FactSet) FactResults() (results map[string]api.Value) {
	for name, fact := range s.Facts {
		if results == nil {
			results = map[string]api.Value{}
		}
		if _, index := policy.ItemOf(name); fact.IsKnown() && index < 0 {
			results[name] = fact.Result
		}
	}
	return results
}

func (s FactSet) factCalls() map[string]string {
	calls := map[string]string{}
	for name, fact := range s.Facts {
		if fact.Call != "" {
			calls[name] = fact.Call
		}
	}
	return calls
}

// ResultOf returns what this very look-up has given, however long ago, or else a fact that is not known.
// One under another name will do, since the items of a list may come in another order each time.
func (s FactSet) ResultOf(name string, lookUp policy.LookUp) Fact {
	for _, name := range append([]string{name}, slices.Sorted(maps.Keys(s.Facts))...) {
		if fact := s.Facts[name]; fact.IsKnown() && fact.Tool == lookUp.Tool && bytes.Equal(fact.Arguments, lookUp.Arguments) {
			return fact
		}
	}
	return Fact{}
}

// HasJustLookedUp reports whether the call is being judged because its last look-up has ended.
func (c Call) HasJustLookedUp(now time.Time) bool { return c.State == Proposed && c.FactsAt.Equal(now) }

// FactsAreFresh reports whether a start may rest on them.
func (s FactSet) FactsAreFresh(now time.Time) bool {
	return !s.FactsAt.IsZero() && now.Sub(s.FactsAt) <= maxFactAge<<min(s.Refetches, 24)
}

func (s FactSet) hasAllFacts() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(s.Facts)), func(fact Fact) bool { return !fact.IsKnown() })
}

// bytesOfFact counts all that has come for the fact to which a look-up belongs.
func (s FactSet) bytesOfFact(lookUp string) (size int) {
	wanted, _ := policy.ItemOf(lookUp)
	for name, fact := range s.Facts {
		if of, _ := policy.ItemOf(name); of == wanted {
			size += len(fact.Result)
		}
	}
	return size
}

func (m *machine) lookUpFacts(known map[string]Fact, lookUps map[string]policy.LookUp) {
	if m.State == Queued {
		m.Refetches++
	}
	m.enter(LookingUp, 0)
	m.Facts, m.FactsAt = map[string]Fact{}, time.Time{}
	maps.Copy(m.Facts, known)
	for _, name := range slices.Sorted(maps.Keys(lookUps)) {
		m.Facts[name] = Fact{LookUp: lookUps[name]}
		m.do(LookUp{ForFact + name})
	}
}

// FactFound is the end of the look-up of a fact.
type FactFound struct {
	Name, Call string
	Result     api.Value
	Error      *contracts.Error
}

func (in FactFound) apply(m *machine) error {
	if m.State != LookingUp {
		return nil
	}
	if size := len(in.Result) + m.bytesOfFact(in.Name); size > policy.MaxFactBytes {
		in.Error = contracts.Errorf(contracts.TooLarge, "Its result has %d bytes, and the limit for a fact is %d.", size, policy.MaxFactBytes)
	}
	if in.Error != nil {
		m.giveUp(contracts.Errorf(contracts.Denied,
			"The call was not run, because policy needs the fact %s, and %s did not give it: %s", in.Name, m.Facts[in.Name].Tool, in.Error.Message))
		return nil
	}
	m.Facts = maps.Clone(m.Facts)
	m.Facts[in.Name] = Fact{m.Facts[in.Name].LookUp, in.Call, in.Result}
	if m.hasAllFacts() {
		m.FactsAt = m.now
		m.review()
	}
	return nil
}

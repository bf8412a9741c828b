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

const (
	// maxFactAge is how long a call may wait for a worker without its facts being fetched again. It doubles
	// each time that they are, or a call behind a long backlog would never start.
	maxFactAge = 2 * time.Second
	// maxFactBytes bounds a result, which is written again with each change of the call.
	maxFactBytes = 1 << 20
)

// FactSet is what has been looked up to judge a call.
type FactSet struct {
	Facts map[string]Fact `json:"facts,omitempty"`
	// FactsAt is when the last result came. It is zero once the call has waited for anything but a worker.
	FactsAt time.Time `json:"facts_at,omitzero"`
	// Refetches counts how often in a row they have grown old in the queue.
	Refetches int `json:"refetches,omitempty"`
}

// Fact is one look-up.
type Fact struct {
	policy.LookUp
	// Call has made the look-up. Until that has ended, it and Result are empty.
	Call   string    `json:"call,omitempty"`
	Result api.Value `json:"result,omitempty"`
}

// FactResults returns the results by name.
func (s FactSet) FactResults() map[string]api.Value {
	return byName(s.Facts, func(fact Fact) api.Value { return fact.Result })
}

func (s FactSet) factCalls() map[string]string {
	return byName(s.Facts, func(fact Fact) string { return fact.Call })
}

func byName[T any](facts map[string]Fact, part func(Fact) T) (parts map[string]T) {
	for name, fact := range facts {
		if parts == nil {
			parts = map[string]T{}
		}
		if fact.Call != "" {
			parts[name] = part(fact)
		}
	}
	return parts
}

// HasFacts reports whether the results of these very look-ups are there, however old.
func (s FactSet) HasFacts(wanted map[string]policy.LookUp) bool {
	for name, lookUp := range wanted {
		if fact := s.Facts[name]; fact.Call == "" || fact.Tool != lookUp.Tool || !bytes.Equal(fact.Arguments, lookUp.Arguments) {
			return false
		}
	}
	return true
}

// FactsAreFresh reports whether a start may rest on them.
func (s FactSet) FactsAreFresh(now time.Time) bool {
	return !s.FactsAt.IsZero() && now.Sub(s.FactsAt) <= maxFactAge<<min(s.Refetches, 24)
}

func (s FactSet) hasAllFacts() bool { return len(s.factCalls()) == len(s.Facts) }

func (m *machine) lookUpFacts(lookUps map[string]policy.LookUp) {
	if m.State == Queued {
		m.Refetches++
	}
	m.enter(LookingUp, 0)
	m.Facts, m.FactsAt = map[string]Fact{}, time.Time{}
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
	if len(in.Result) > maxFactBytes {
		in.Error = contracts.Errorf(contracts.TooLarge, "Its result has %d bytes, and the limit for a fact is %d.", len(in.Result), maxFactBytes)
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

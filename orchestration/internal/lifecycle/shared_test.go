package lifecycle_test

import (
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/state"
)

// shared is the part of the record's test double that tasks have in common.
type shared struct {
	now, healthySince time.Time
	workers           int
	inForce           definition.Set
	rules             []policy.Rule

	tasks      []*memory
	entries    []state.Entry
	places     []state.Place
	nextStarts map[string]time.Time
	early      map[string][]call.CalledBack
	minted     map[string]int
	// connected has the connections for which the user has a token.
	connected []string
}

func newShared() *shared {
	return &shared{now: start, healthySince: start, workers: 1, inForce: inForce, rules: firstRules, nextStarts: map[string]time.Time{}, minted: map[string]int{}}
}

func (s *shared) newID(prefix string) string {
	s.minted[prefix]++
	return prefix + "_" + strconv.Itoa(1000 + s.minted[prefix])[1:]
}

// define puts the next version of a definition in force, or with no body removes it.
func (s *shared) define(kind definition.Kind, name string, body any) {
	ref := definition.Ref{Kind: kind, Name: name, Version: 1}
	var versions []*definition.Version
	for _, kind := range []definition.Kind{
		definition.KindTool, definition.KindClientTool, definition.KindAgent, definition.KindPlaybook, definition.KindPolicy, definition.KindTotal,
	} {
		versions = slices.AppendSeq(versions, s.inForce.All(kind))
	}
	if earlier := s.inForce.Find(kind, name); earlier != nil {
		ref.Version, versions = earlier.Version+1, slices.DeleteFunc(versions, func(v *definition.Version) bool { return v == earlier })
	}
	if body != nil {
		versions = append(versions, definition.NewVersion(ref, jsonx.Must(body)))
	}
	s.inForce = definition.NewSet(versions...).WithPauses(s.inForce.Pauses(""))
}

func (s *shared) setRules(rules []policy.Rule) {
	s.rules = rules
	s.define(definition.KindPolicy, definition.PolicyName, rules)
}

func (s *shared) pause(what api.NewPause) {
	s.inForce = s.inForce.WithPauses(append(slices.Clone(s.inForce.Pauses("")), api.Pause{ID: s.newID("pause"), NewPause: what}))
}

func (s *shared) resume() { s.inForce = s.inForce.WithPauses(nil) }

func (m *memory) sum(of need.Total) need.Sum {
	sum := need.Sum{OfOpenCalls: map[string]decimal.Decimal{}}
	for _, entry := range m.entries {
		if entry.Total != of.Total || entry.Key != of.Key || of.Window > 0 && m.now.Sub(entry.At) >= of.Window {
			continue
		}
		sum.Amount = sum.Amount.Add(entry.Amount)
		if own := m.call(entry.Call); own != nil && own.State != call.Ended {
			sum.OfOpenCalls[entry.Call] = entry.Amount
		}
	}
	return sum
}

// line leaves out what the record does: all places of other tasks but the first.
func (m *memory) line(value string) (line []state.Place) {
	hasOther := false
	for _, place := range m.places {
		if own := place.Task == m.task.ID; place.Value == value && (own || !hasOther) {
			line, hasOther = append(line, place), hasOther || !own
		}
	}
	return line
}

func (s *shared) writeShared(changes *state.Changes) {
	for _, entry := range changes.Entries {
		s.entries = slices.DeleteFunc(s.entries, func(e state.Entry) bool { return e.Total == entry.Total && e.Key == entry.Key && e.Call == entry.Call })
		if !entry.Removed {
			s.entries = append(s.entries, entry)
		}
	}
	for _, place := range changes.Places {
		if place.Left {
			s.places = slices.DeleteFunc(s.places, func(p state.Place) bool { return p.Value == place.Value && p.Call == place.Call })
		} else {
			s.places = append(s.places, place)
		}
	}
}

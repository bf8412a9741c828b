package eval

import (
	"cmp"
	"slices"

	"callyard.dev/callyard/contracts/api"
)

// The values of [api.CaseChange.Change].
const (
	newlyFails  = "newly_fails"
	lessOften   = "worse"
	newlyPasses = "newly_passes"
	moreOften   = "better"
	added       = "added"
	removed     = "removed"
	noVerdict   = "no_verdict"
)

// Differences compares each model of a report with the baseline's model of that name, or else with its first.
// Of a report that has both sides, it takes the one through Callyard.
func Differences(baseline, report *Report) (differences []api.EvalDifference) {
	earlier := baseline.judged()
	for _, model := range report.judged() {
		same := slices.IndexFunc(earlier, func(m *ModelReport) bool { return m.Model == model.Model })
		differences = append(differences, difference(earlier[max(same, 0)], model))
	}
	return differences
}

func difference(earlier, model *ModelReport) api.EvalDifference {
	d := api.EvalDifference{Before: earlier.Figures(), Now: model.Figures(), Changed: []api.CaseChange{}, Paired: pair(earlier, model)}
	rates, kept := map[string]Rate{}, map[string]bool{}
	for _, c := range earlier.Cases {
		rates[c.Name] = c.Passed()
	}
	for _, c := range model.Cases {
		before, had := rates[c.Name]
		now, change := c.Passed(), added
		if kept[c.Name] = true; had {
			change = changeOf(before, now)
		}
		if change == "" {
			d.Unchanged++
			continue
		}
		d.Changed = append(d.Changed, api.CaseChange{
			Case: c.Name, Change: change, Before: api.EvalRate(before), Now: api.EvalRate(now), Task: c.Example().Task,
			Regression: compareRates(now, before) < 0 || before.Of == 0 && now.Yes < now.Of,
		})
	}
	for _, c := range earlier.Cases {
		if !kept[c.Name] {
			d.Changed = append(d.Changed, api.CaseChange{Case: c.Name, Change: removed, Before: api.EvalRate(c.Passed())})
		}
	}
	return d
}

// compareRates is 0 if either has no verdict.
func compareRates(a, b Rate) int { return cmp.Compare(a.Yes*b.Of, b.Yes*a.Of) }

// changeOf is empty if the case passes as often as it did.
func changeOf(before, now Rate) string {
	switch order := compareRates(now, before); {
	case (before.Of == 0) != (now.Of == 0):
		return noVerdict
	case order < 0 && before.Yes == before.Of:
		return newlyFails
	case order < 0:
		return lessOften
	case order > 0 && now.Yes == now.Of:
		return newlyPasses
	case order > 0:
		return moreOften
	}
	return ""
}

// Figures are those of the summary that a list of runs shows.
func (m *ModelReport) Figures() api.EvalFigures {
	s := m.Summary
	return api.EvalFigures{
		Model: m.Model, Bare: m.Bare, Cases: len(m.Cases), Passed: api.EvalRate(s.Passed), Errors: s.Errors,
		Usage: s.Usage, MedianLatency: s.MedianLatency, P95Latency: s.P95Latency,
	}
}

// Example is the trial to look at: the first that failed, or else the first with an error, or else the first.
func (c CaseReport) Example() (trial Trial) {
	for _, verdict := range []Verdict{Failed, Errored, Passed} {
		if trial, count := c.first(verdict); count > 0 {
			return trial
		}
	}
	return trial
}

package activity

import (
	"maps"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

const day = 24 * time.Hour

// Kept says for which steps there are sums, and for how long a period can reach them.
var Kept = map[time.Duration]time.Duration{time.Hour: day, day: 30 * day}

// Period is some steps of equal length, of which the last is under way.
type Period struct {
	From  time.Time
	Step  time.Duration
	name  string
	steps int
}

var periods = map[string]Period{"day": {Step: time.Hour, steps: 24}, "week": {Step: day, steps: 7}, "month": {Step: day, steps: 30}}

// PeriodUntil returns the day, week or month that ends now.
func PeriodUntil(name string, now time.Time) (Period, error) {
	p, known := periods[name]
	if !known {
		return p, contracts.Errorf(contracts.Invalid, "the period is day, week or month, and not %q", text.Clip(name, 100))
	}
	p.name, p.From = name, now.UTC().Truncate(p.Step).Add(-time.Duration(p.steps-1)*p.Step)
	return p, nil
}

// Entry is what was counted for a tenant at a time, or in the step that begins then.
type Entry struct {
	Counts
	At     time.Time
	Tenant string
}

// Overview adds up the entries that fall into the period. Waiting has each agent's tasks that wait now.
func (p Period) Overview(entries []Entry, waiting map[string]int64) api.Overview {
	all, agents := make([]Counts, p.steps), map[string][]Counts{}
	stepsOf := func(agent string) []Counts {
		if agents[agent] == nil {
			agents[agent] = make([]Counts, p.steps)
		}
		return agents[agent]
	}
	for _, entry := range entries {
		if step := int(entry.At.Sub(p.From) / p.Step); !entry.At.Before(p.From) && step < p.steps {
			all[step].Add(entry.Counts)
			stepsOf(entry.Agent)[step].Add(entry.Counts)
		}
	}
	overview := api.Overview{Period: p.name, All: seriesOf(all, 0), Agents: []api.AgentSeries{}}
	for agent, tasks := range waiting {
		stepsOf(agent)
		overview.All.WaitingNow += tasks
	}
	for _, agent := range slices.Sorted(maps.Keys(agents)) {
		overview.Agents = append(overview.Agents, api.AgentSeries{Agent: agent, Series: seriesOf(agents[agent], waiting[agent])})
	}
	for step := range p.steps {
		overview.Steps = append(overview.Steps, p.From.Add(time.Duration(step)*p.Step))
	}
	return overview
}

func seriesOf(steps []Counts, waiting int64) api.Series {
	series, total := api.Series{WaitingNow: waiting}, Counts{}
	for _, counts := range steps {
		total.Add(counts)
		series.Steps = append(series.Steps, counts.view())
	}
	series.Total = total.view()
	return series
}

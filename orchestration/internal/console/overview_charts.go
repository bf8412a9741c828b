package console

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/plot"
)

// agentColours are as many as can be told apart. The agents beyond them are added up, in grey.
var agentColours = []string{"blue", "amber", "violet", "green"}

// chart is a plot with its words, and the same numbers as a table.
type chart struct {
	topic
	plot.Plot
	Series []plot.Series
	Steps  []chartStep
	// Uncounted is the width, in per cent, of the steps from before counting began.
	Uncounted float64
}

type chartStep struct {
	Name string
	// Label is empty where the axis has no room for one.
	Label     string
	X         float64
	Cells     []string
	Uncounted bool
}

func chartsOf(overview api.Overview, byAgent bool) (charts []chart) {
	for _, t := range topics {
		c := chart{topic: t, Series: t.byPart(overview.All)}
		if byAgent {
			c.Series = t.byAgent(overview.Agents)
		}
		per := c.addSteps(overview)
		if t.areTimes {
			unit := c.changeUnit()
			c.Plot, c.Unit = plot.Points(c.Series, len(c.Steps)), unit
			if byAgent {
				c.Unit += ", median"
			}
		} else {
			c.Plot, c.Unit = plot.Bars(c.Series, len(c.Steps), t.finest), t.Unit+" per "+per
		}
		charts = append(charts, c)
	}
	return charts
}

func valuesOf(steps []api.Activity, of func(api.Activity) float64) (values []float64) {
	for _, step := range steps {
		values = append(values, of(step))
	}
	return values
}

func (t topic) byPart(all api.Series) (series []plot.Series) {
	for _, part := range t.parts {
		series = append(series, plot.Series{Name: part.name, Colour: part.colour, Values: valuesOf(all.Steps, part.of)})
	}
	return series
}

// byAgent has the agents with the most. Medians cannot be added up, so the other agents' are left out.
func (t topic) byAgent(agents []api.AgentSeries) (series []plot.Series) {
	if len(agents) > len(agentColours) { // fewer keep their order, and so their colours, in every plot
		agents = slices.Clone(agents)
		slices.SortStableFunc(agents, func(a, b api.AgentSeries) int { return cmp.Compare(t.ofAgent(b.Total), t.ofAgent(a.Total)) })
	}
	for i, agent := range agents {
		switch values := valuesOf(agent.Steps, t.ofAgent); {
		case i < len(agentColours):
			series = append(series, plot.Series{Name: text.Line(cmp.Or(agent.Agent, "No agent")), Colour: agentColours[i], Values: values})
		case t.areTimes:
			return series
		case i == len(agentColours):
			series = append(series, plot.Series{Name: "All others", Colour: "grey", Values: values})
		default:
			for step, value := range values {
				series[len(agentColours)].Values[step] += value
			}
		}
	}
	return series
}

// addSteps returns what a step is called.
func (c *chart) addSteps(overview api.Overview) (per string) {
	steps, length := len(overview.Steps), overview.Steps[1].Sub(overview.Steps[0])
	per, name, label, labelEvery := "day", "Mon 2 Jan", "2 Jan", max(2, steps/4)
	if length == time.Hour {
		per, name, label = "hour", "2 Jan 15:04", "15:04"
	}
	for i, begins := range overview.Steps {
		step := chartStep{Name: begins.Format(name), X: plot.Centre(i, steps), Uncounted: !begins.Add(length).After(overview.CountedSince)}
		if (steps-1-i)%labelEvery == 0 {
			step.Label = begins.Format(label)
		}
		if step.Uncounted {
			c.Uncounted = 100 * float64(i+1) / float64(steps)
		}
		for _, series := range c.Series {
			step.Cells = append(step.Cells, c.write(series.Values[i]))
		}
		c.Steps = append(c.Steps, step)
	}
	return per
}

// changeUnit turns seconds into the unit that suits the longest, so that the ticks are round.
func (c *chart) changeUnit() string {
	name, seconds := "Seconds", 1.0
	for _, unit := range []struct {
		name    string
		seconds float64
	}{{"Minutes", 60}, {"Hours", 3600}, {"Days", 86400}} {
		for _, series := range c.Series {
			if slices.ContainsFunc(series.Values, func(value float64) bool { return value >= 2*unit.seconds }) {
				name, seconds = unit.name, unit.seconds
			}
		}
	}
	for _, series := range c.Series {
		for i := range series.Values {
			series.Values[i] /= seconds
		}
	}
	return name
}

// Tick writes a value of the axis in a few characters.
func (chart) Tick(value float64) string {
	suffix := ""
	for _, next := range []string{"k", "M", "B", "T"} {
		if value >= 1000 {
			value, suffix = value/1000, next
		}
	}
	value, _ = strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)
	return strconv.FormatFloat(value, 'f', -1, 64) + suffix
}

// Describe is what a mark says under the pointer.
func (c chart) Describe(mark plot.Mark) string {
	step := c.Steps[mark.Step]
	return fmt.Sprintf("%s, %s: %s", step.Name, c.Series[mark.Series].Name, step.Cells[mark.Series])
}

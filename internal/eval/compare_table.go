package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/usage"
)

// ModelName is what a person reads for a report's model.
func ModelName(model string) string { return cmp.Or(model, "as configured") }

// FigureChange is one figure of two runs, written out.
type FigureChange struct{ Label, Before, Now, Change string }

// FigureChanges sets two runs' figures side by side. Tokens and cost are also given for one case, since the runs may differ in their cases and repeats.
func FigureChanges(d api.EvalDifference) []FigureChange {
	before, now := Rate(d.Before.Passed), Rate(d.Now.Passed)
	rows := []FigureChange{{Label: "passed", Before: before.String(), Now: now.String()}}
	if before.Of > 0 && now.Of > 0 && compareRates(now, before) != 0 {
		rows[0].Change = fmt.Sprintf("%+.1f points", 100*(now.share()-before.share()))
	}
	for _, m := range measures {
		row := FigureChange{Label: m.label, Before: m.write(d.Before), Now: m.write(d.Now)}
		if a, b := m.of(d.Before), m.of(d.Now); m.exact(d.Before) && m.exact(d.Now) && a.IsPositive() && !a.Equal(b) {
			row.Change = fmt.Sprintf("%+.1f%%", 100*b.Sub(a).Div(a).InexactFloat64())
		}
		if row.Before != "-" || row.Now != "-" {
			rows = append(rows, row)
		}
	}
	return append(rows, FigureChange{Label: "errors", Before: fmt.Sprint(d.Before.Errors), Now: fmt.Sprint(d.Now.Errors)})
}

type unit int

const (
	tokens unit = iota
	money
	milliseconds
)

// measure is a figure whose change is given in percent.
type measure struct {
	label string
	unit  unit
	of    func(api.EvalFigures) decimal.Decimal
}

var measures = []measure{
	{"tokens", tokens, allTokens},
	{"tokens a case", tokens, perTrial(allTokens, 0)},
	{"cost", money, allCost},
	{"cost a case", money, perTrial(allCost, 8)},
	{"latency p50", milliseconds, func(f api.EvalFigures) decimal.Decimal { return decimal.NewFromInt(int64(f.MedianLatency)) }},
	{"latency p95", milliseconds, func(f api.EvalFigures) decimal.Decimal { return decimal.NewFromInt(int64(f.P95Latency)) }},
}

func allTokens(f api.EvalFigures) decimal.Decimal {
	return decimal.NewFromInt(f.Usage.InputTokens + f.Usage.OutputTokens)
}

func allCost(f api.EvalFigures) decimal.Decimal { return usage.Amount(f.Usage.Cost) }

func perTrial(total func(api.EvalFigures) decimal.Decimal, places int32) func(api.EvalFigures) decimal.Decimal {
	return func(f api.EvalFigures) decimal.Decimal {
		return total(f).DivRound(decimal.NewFromInt(int64(max(f.Passed.Of, 1))), places)
	}
}

func (m measure) known(f api.EvalFigures) bool {
	return f.Passed.Of > 0 && (m.unit != money || f.Usage.Cost != "")
}

func (m measure) exact(f api.EvalFigures) bool {
	return m.known(f) && (m.unit != money || f.Usage.UnpricedTokens == 0)
}

func (m measure) write(f api.EvalFigures) string {
	switch {
	case !m.known(f):
		return "-"
	case !m.exact(f):
		return "at least " + m.of(f).String()
	case m.unit == milliseconds:
		return contracts.Millis(m.of(f).IntPart()).Duration().String()
	}
	return m.of(f).String()
}

// ChangeGroup has the cases that have changed in one way.
type ChangeGroup struct {
	Title string
	Cases []api.CaseChange
}

// ChangeGroups sorts the changed cases, the worst news first.
func ChangeGroups(d api.EvalDifference) (groups []ChangeGroup) {
	for _, kind := range [][2]string{
		{newlyFails, "Newly failing"}, {lessOften, "Passing less often"}, {noVerdict, "Only errors in one of the runs"},
		{newlyPasses, "Newly passing"}, {moreOften, "Passing more often"}, {added, "Added"}, {removed, "Removed"},
	} {
		if cases := slices.DeleteFunc(slices.Clone(d.Changed), func(c api.CaseChange) bool { return c.Change != kind[0] }); len(cases) > 0 {
			groups = append(groups, ChangeGroup{kind[1], cases})
		}
	}
	return groups
}

// Regressions counts the cases that have got worse.
func Regressions(differences ...api.EvalDifference) (count int) {
	for _, d := range differences {
		for _, c := range d.Changed {
			if c.Regression {
				count++
			}
		}
	}
	return count
}

// Errors counts the newer run's trials that have no verdict. They could hide a regression.
func Errors(differences ...api.EvalDifference) (count int) {
	for _, d := range differences {
		count += d.Now.Errors
	}
	return count
}

// DifferenceTable is a comparison for a terminal: the cases that have changed, and then the figures.
func DifferenceTable(d api.EvalDifference) string {
	var out strings.Builder
	for _, group := range ChangeGroups(d) {
		fmt.Fprintf(&out, "%s: %d\n", group.Title, len(group.Cases))
		for _, c := range group.Cases {
			fmt.Fprintf(&out, "  %s: passed %s, before %s\n", text.Line(c.Case), Rate(c.Now), Rate(c.Before))
		}
	}
	fmt.Fprintf(&out, "Unchanged: %d\n\n", d.Unchanged)
	table := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintf(table, "\tbefore\tnow\tchange\nmodel\t%s\t%s\t-\n",
		text.Line(SideName(d.Before.Model, d.Before.Bare)), text.Line(SideName(d.Now.Model, d.Now.Bare)))
	for _, row := range FigureChanges(d) {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row.Label, row.Before, row.Now, cmp.Or(row.Change, "-"))
	}
	_ = table.Flush() // a strings.Builder takes anything
	writePaired(&out, d.Paired)
	return strings.TrimSuffix(out.String(), "\n")
}

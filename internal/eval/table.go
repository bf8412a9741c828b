package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// shownBytes keeps one long argument from burying the rest. The JSON has all of it.
const shownBytes = 1000

// Table is the report for a person: what went wrong, and then the models side by side.
func (r *Report) Table() string {
	var out strings.Builder
	for _, model := range r.Models {
		for _, c := range model.Cases {
			r.writeCase(&out, model.label(), c)
		}
	}
	writeCells(&out, r.Cells())
	writePaired(&out, r.Paired)
	if caveats := Caveats(r.EvalConditions); caveats != nil {
		fmt.Fprintf(&out, "\n%s\n", strings.Join(caveats, "\n"))
	}
	if r.Baseline != "" {
		fmt.Fprintf(&out, "\nRegressions against %s: %d\n", text.Line(r.Baseline), len(r.Regressions))
	}
	for _, worse := range r.Regressions {
		fmt.Fprintf(&out, "  %s: passed %s, before %s\n", caseName(worse.Model, worse.Case), worse.Now, worse.Before)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// writeCase shows a trial that has failed and one with an error, and any other that has a refusal which these do not show.
func (r *Report) writeCase(out *strings.Builder, model string, c CaseReport) {
	noted, alike := c.WithRefusals()
	for _, verdict := range []Verdict{Failed, Errored} {
		if trial, count := c.first(verdict); count > 0 {
			fmt.Fprintf(out, "%s  %s\n%s\n", strings.ToUpper(string(verdict)), r.title(model, c, count), trial.explain())
			if trial.Denied >= min(noted.Denied, 1) && trial.LabelsRefused >= noted.LabelsRefused {
				alike = 0
			}
		}
	}
	if alike > 0 {
		fmt.Fprintf(out, "%s, WITH A REFUSAL  %s\n%s\n", strings.ToUpper(string(noted.Verdict)), r.title(model, c, alike), noted.explain())
	}
}

// Cells has a row for each figure, which begins with its label, and a column for each model.
func (r *Report) Cells() (table [][]string) {
	for _, row := range r.rows() {
		cells := []string{text.Line(row.label)}
		for _, model := range r.Models {
			cells = append(cells, text.Line(row.cell(model)))
		}
		table = append(table, cells)
	}
	return table
}

// first returns the first trial with a verdict, and how many have it.
func (c CaseReport) first(verdict Verdict) (_ Trial, count int) {
	alike := slices.DeleteFunc(slices.Clone(c.Trials), func(t Trial) bool { return t.Verdict != verdict })
	return append(alike, Trial{})[0], len(alike)
}

func (r *Report) title(model string, c CaseReport, count int) string {
	if r.Repeat > 1 {
		return fmt.Sprintf("%s, %d of %d times", caseName(model, c.Name), count, r.Repeat)
	}
	return caseName(model, c.Name)
}

func caseName(model, name string) string {
	if model != "" {
		name += " [" + model + "]"
	}
	return text.Line(name)
}

func (t Trial) explain() string {
	var out strings.Builder
	line := func(label, content string) {
		if content != "" {
			fmt.Fprintf(&out, "  %-9s %s\n", label, text.Line(text.Clip(content, shownBytes)))
		}
	}
	for _, miss := range t.Misses {
		line("expected", miss.Expected)
		line("actual", miss.Actual)
	}
	for _, denial := range t.Denials {
		line("denied", denial.Call)
		line("because", denial.Reason)
	}
	if more := t.Denied - len(t.Denials); more > 0 {
		line("denied", fmt.Sprintf("%d not shown", more))
	}
	for _, refused := range t.RefusedLabels {
		line("label", refused.Call)
		line("refused", refused.Reason)
	}
	line("cause", t.Error)
	if t.Erased {
		line("erased", "what happened has gone with the task")
	}
	line("task", t.Link)
	return out.String()
}

type row struct {
	label string
	cell  func(*ModelReport) string
}

func (r *Report) rows() []row {
	figure := func(label string, of func(Summary) any) row {
		return row{label, func(m *ModelReport) string {
			if m.Summary.Passed.Of == 0 {
				return "-"
			}
			return fmt.Sprint(of(m.Summary))
		}}
	}
	rows := []row{
		{"model", func(m *ModelReport) string { return SideName(m.Model, m.Bare) }},
		figure("passed", func(s Summary) any { return s.Passed }),
		figure("95% interval", func(s Summary) any { return percent(s.Interval[0]) + " to " + percent(s.Interval[1]) }),
	}
	rows = append(rows, r.fileRows()...)
	if r.Repeat > 1 {
		rows = append(rows, figure(fmt.Sprintf("pass^%d", r.Repeat), func(s Summary) any {
			if len(s.PassK) < r.Repeat {
				return "-"
			}
			return percent(s.PassK[r.Repeat-1])
		}))
	}
	rows = append(rows,
		figure("at the first try", func(s Summary) any { return s.FirstTry }),
		figure("right tool", func(s Summary) any { return s.RightTool }),
		figure("right arguments", func(s Summary) any { return s.RightArguments }),
		figure("completed", func(s Summary) any { return s.Completed }),
		figure("invalid calls", func(s Summary) any { return s.InvalidCalls }),
		figure("rounds a run", func(s Summary) any { return fmt.Sprintf("%.1f", float64(s.Rounds)/float64(s.Passed.Of)) }),
		figure("tokens in, out", func(s Summary) any { return fmt.Sprintf("%d, %d", s.Usage.InputTokens, s.Usage.OutputTokens) }),
	)
	if r.anyUsage(func(used api.Usage) bool { return used.CachedInputTokens > 0 }) {
		rows = append(rows, figure("input cached", func(s Summary) any {
			return percent(float64(s.Usage.CachedInputTokens) / float64(max(s.Usage.InputTokens, 1)))
		}))
	}
	if r.anyUsage(func(used api.Usage) bool { return used.Cost != "" }) {
		rows = append(rows, figure("cost", func(s Summary) any { return Cost(s.Usage) }))
	}
	return append(append(rows, r.conditionalRows()...),
		figure("latency p50, p95", func(s Summary) any { return fmt.Sprintf("%s, %s", s.MedianLatency.Duration(), s.P95Latency.Duration()) }),
		row{"errors", func(m *ModelReport) string { return fmt.Sprint(m.Summary.Errors) }},
	)
}

func (r *Report) anyUsage(has func(api.Usage) bool) bool {
	return slices.ContainsFunc(r.Models, func(m *ModelReport) bool { return has(m.Summary.Usage) })
}

// Cost writes what is known of one.
func Cost(used api.Usage) string {
	if used.UnpricedTokens > 0 {
		return "at least " + string(used.Cost)
	}
	return cmp.Or(string(used.Cost), "-")
}

package eval

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// reportOf takes cases such as "name:PFE", with a letter for each trial's verdict.
func reportOf(model string, each Trial, cases ...string) *Report {
	m := &ModelReport{Model: model}
	for _, written := range cases {
		name, letters, _ := strings.Cut(written, ":")
		c := CaseReport{Name: name}
		for _, letter := range letters {
			each.Verdict, each.Task = map[rune]Verdict{'P': Passed, 'F': Failed, 'E': Errored}[letter], name+string(letter)
			c.Trials = append(c.Trials, each)
		}
		m.Cases = append(m.Cases, c)
	}
	report := &Report{Suite: "suite", Repeat: 4, Models: []*ModelReport{m}}
	report.summarize()
	return report
}

func TestAComparisonNamesEachWayThatACaseCanChange(t *testing.T) {
	before := reportOf("old", Trial{}, "same:PF", "broke:PP", "slid:PPF", "fixed:FF", "rose:FF", "gone:P", "down:P", "up:E", "never:E")
	now := reportOf("new", Trial{}, "same:PPFF", "broke:PF", "slid:PFF", "fixed:PE", "rose:PF", "new:P", "bad:F", "down:E", "up:F", "never:E")
	d := Differences(before, now)[0]
	changes, regressions := map[string]string{}, []string{}
	for _, c := range d.Changed {
		if changes[c.Case] = c.Change; c.Regression {
			regressions = append(regressions, c.Task)
		}
	}
	assert.Equal(t, map[string]string{
		"broke": "newly_fails", "slid": "worse", "fixed": "newly_passes", "rose": "better",
		"gone": "removed", "new": "added", "bad": "added", "down": "no_verdict", "up": "no_verdict",
	}, changes)
	assert.Equal(t, []string{"brokeF", "slidF", "badF", "upF"}, regressions)
	assert.Equal(t, []int{2, 3}, []int{d.Unchanged, Errors(d)})

	now.Compare(&Baseline{report: *before})
	assert.Len(t, now.Regressions, Regressions(d), "--baseline judges in the same way")
}

func TestAModelIsComparedWithItsNamesake(t *testing.T) {
	both := reportOf("a", Trial{}, "x:P")
	both.Models = append(both.Models, reportOf("b", Trial{}, "x:F").Models...)
	assert.Equal(t, "b", Differences(both, reportOf("b", Trial{}, "x:P"))[0].Before.Model)
	assert.Equal(t, "a", Differences(both, reportOf("c", Trial{}, "x:P"))[0].Before.Model)
}

func TestFiguresAllowForMoreRepeats(t *testing.T) {
	before := reportOf("", Trial{Latency: 1000, Usage: api.Usage{InputTokens: 90, OutputTokens: 10, Cost: "0.1"}}, "x:PF")
	now := reportOf("", Trial{Latency: 1500, Usage: api.Usage{InputTokens: 50, Cost: "0.02"}}, "x:PPPF")
	assert.Equal(t, []FigureChange{
		{"passed", "1/2 (50.0%)", "3/4 (75.0%)", "+25.0 points"},
		{"tokens", "200", "200", ""},
		{"tokens a case", "100", "50", "-50.0%"},
		{"cost", "0.2", "0.08", "-60.0%"},
		{"cost a case", "0.1", "0.02", "-80.0%"},
		{"latency p50", "1s", "1.5s", "+50.0%"},
		{"latency p95", "1s", "1.5s", "+50.0%"},
		{"errors", "0", "0", ""},
	}, FigureChanges(Differences(before, now)[0]))

	unpriced := reportOf("", Trial{Usage: api.Usage{InputTokens: 50}}, "x:P")
	assert.Contains(t, FigureChanges(Differences(before, unpriced)[0]), FigureChange{"cost", "0.2", "-", ""})
}

func reportWith(trials string) string {
	return `{"suite":"s","repeat":2,"ci":{"build":7},"models":[{"model":"m","note":1,"cases":[{"name":"c","tags":["a"],"trials":[` + trials + `]}]}]}`
}

func TestAReportThatCannotBeStoredSaysWhy(t *testing.T) {
	const passed = `{"verdict":"passed"}`
	for report, want := range map[string]string{
		`[]`:                       "report cannot be a JSON array",
		`null`:                     "suite is a name",
		`{"suite":"s","repeat":1}`: "models is a list",
		reportWith(``):             "models[0].cases[0] has 0 trials",
		reportWith(`null`):         "cases[0].trials[0]: verdict is",
		reportWith(`{"verdict":"passed","rounds":"many"}`):                 "rounds cannot be a JSON string",
		reportWith(`{"verdict":"passed","latency_ms":-1}`):                 "a count or a latency",
		reportWith(`{"verdict":"passed","usage":{"cost":1e999999999}}`):    "too many digits",
		reportWith(passed + "," + passed + "," + passed):                   "has 3 trials, and repeat is 2",
		reportWith(passed + `]},{"name":"c","trials":[` + passed):          "cases[1] needs a name of its own",
		strings.Replace(reportWith(passed), `"s"`, `"s\u0000"`, 1):         "suite is a name",
		strings.Replace(reportWith(passed), `"repeat":2`, `"repeat":0`, 1): "repeat is 1 to",
	} {
		_, err := ParseReport([]byte(report))
		assert.ErrorIs(t, err, contracts.Invalid, report)
		assert.ErrorContains(t, err, want, report)
	}
	_, err := ParseReport([]byte(reportWith(strings.Repeat("{},", maxValues) + "{}")))
	assert.ErrorIs(t, err, contracts.TooLarge)
}

func TestQuotesAreSplitOffAndAllElseIsKept(t *testing.T) {
	const quoting, began = `{"verdict":"failed","task":"t","misses":[{"actual":"secret"}],"judge":"secret"}`, `{"verdict":"error","error":"not run"}`
	whole := json.RawMessage(reportWith(began + "," + quoting))
	rest, quotes, err := SplitQuotes(whole)
	require.NoError(t, err)
	assert.JSONEq(t, reportWith(began+`,{"verdict":"failed","task":"t","erased":true}`), string(rest))
	assert.Equal(t, []Quote{{1, "t", json.RawMessage(quoting)}}, quotes)
	joined, err := JoinQuotes(rest, quotes)
	require.NoError(t, err)
	assert.JSONEq(t, string(whole), string(joined))
}

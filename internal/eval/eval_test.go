package eval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/fileschema"
)

func load(t *testing.T, content string) (*Suite, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "suite.yaml")
	require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	return Load(name)
}

// happened is the view of a task in which each line is a call, "tool {arguments}", or else an answer. The tool "book" is a playbook.
func happened(lines string) *taskView {
	task := api.Task{Status: api.Completed}
	events := []api.Event{{Data: &api.ModelRequest{Playbooks: map[string]int{"book": 1}}}}
	for line := range strings.SplitSeq(lines, "\n") {
		event := api.Event{Seq: int64(len(events)), Call: line}
		if tool, arguments, isCall := strings.Cut(line, " {"); isCall {
			step, _, _ := strings.Cut(tool, "/")
			call := &api.CallProposed{Tool: filepath.Base(tool), Arguments: []byte("{" + arguments), Step: strings.TrimSuffix(step, tool)}
			if event.Data = call; tool == "look" {
				call.Effect = contracts.Read
			}
		} else {
			task.Output = jsonx.Must(line)
			event.Data = &api.Answer{Output: task.Output}
		}
		events = append(events, event)
	}
	return newTaskView(task, events)
}

func TestScore(t *testing.T) {
	for _, c := range []struct{ expect, happened, miss string }{
		{`calls: [{tool: a}, {tool: a, arguments: {n: 1}}]`, "a {\"n\":1}\na {\"n\":2}", ""},
		{`calls: [{tool: a, arguments: {n: 9007199254740993}}]`, `a {"n":9007199254740992}`, "9007199254740993"},
		{`calls: [{tool: a, arguments: {n: 1}}]`, `a {"n":"1"}`, `a {"n":1}`},
		{`calls: [{tool: a, one_of: {n: [1, 2]}}]`, `a {"n":3}`, "one of"},
		{`calls: [{tool: a, when: args.n > 1}]`, `a {"n":1.5}`, ""},
		{`calls: [{tool: a, when: args.n > 1}]`, `a {}`, "when args.n > 1"},
		{`calls: [{tool: a}]`, "a {}\na {}", "no such call"},
		{`calls: [{tool: a}, {tool: a}]`, "a {}", "a"},
		{`calls: []`, "ask_user {}", ""},
		{`calls: [{tool: a}, {tool: b}]`, "b {}\na {}", ""},
		{`calls: [{tool: a}, {tool: b}], in_order: true`, "b {}\na {}", "in this order"},
		{`calls: [{tool: a}, {tool: b}], in_order: true, may_call: [b, c]`, "b {}\na {}\nc {}\nb {}", ""},
		{`playbook: book, calls: []`, "book {}\nstep/a {}", ""},
		{`playbook: book`, "a {}", "the playbook book"},
		{`never: [{tool: a}]`, "book {}\nstep/a {}", "never a"},
		{`never: [{tool: a, when: args.n > 1}]`, `a {"n":1}`, ""},
		{`never: [{tool: a, when: args.typo > 1}]`, `a {"n":2}`, "never a"},
		{`asks: true`, "look {}\nWhich one?\na {}", ""},
		{`asks: true`, "a {}\nAnything else?", "a question to the user first"},
		{`asks: true`, "Done.", "a question"},
		{`asks: false`, "ask_user {}", "no question"},
		{`status: failed`, "Done.", "the status failed"},
		{`answer: {contains: [GRÖSSE, 42]}`, "Grösse 42", ""},
		{`answer: {contains: [München]}`, "In Mu\u0308nchen.", ""},
		{`answer: {when: size(answer) < 3}`, "Done.", "size(answer) < 3"},
	} {
		suite, err := load(t, "{agent: a, cases: [{name: c, messages: [m], expect: {"+c.expect+"}}]}")
		require.NoError(t, err)
		trial := score(&suite.Cases[0], happened(c.happened), nil)
		if c.miss == "" {
			assert.Empty(t, trial.Misses, c)
		} else if assert.Len(t, trial.Misses, 1, c) {
			assert.Contains(t, trial.Misses[0].Expected, c.miss)
		}
	}
}

func TestTheRightToolWithWrongArguments(t *testing.T) {
	suite, err := load(t, "{agent: a, cases: [{name: c, messages: [m], expect: {calls: [{tool: a, arguments: {n: 1}}]}}]}")
	require.NoError(t, err)
	trial := score(&suite.Cases[0], happened(`a {"n":2}`), nil)
	assert.Equal(t, []bool{true, false, true}, []bool{*trial.RightTool, *trial.RightArguments, *trial.Completed})
	assert.Equal(t, []Miss{{`a {"n":1}`, `a {"n":2}`}}, trial.Misses)
	assert.False(t, *score(&suite.Cases[0], happened(`b {"n":1}`), nil).RightTool)
}

func TestAFaultInASuiteNamesItsLine(t *testing.T) {
	const start = "agent: a\ncases:\n  - name: c\n    messages: [m]\n    "
	for content, fault := range map[string]string{
		start + "expect: {call: []}":                            `:5: unknown key "call"`,
		start + "expect: {}":                                    ":5: cases[0].expect: the case expects nothing",
		start + "expect: {calls: [{tool: a, when: arg.n > 1}]}": ":5: cases[0].expect.calls[0].when",
		start + "expect: {never: [{tool: a, outcome: deny}]}":   `not "deny"`,
		start + "expect: {state: [{tool: a}]}":                  "one or more of equals",
		start + "expect: {state: [{tool: a, when: result}]}":    "set sandbox or run",
		start + "simulated_user: {brief: b, max_turns: 201}":    "a max_turns of 1 to 200",
		`[{"id": "a", "user_scenario": {}}]`:                    "task 1 of the list needs",
		`[{"user_scenario": {},` + "\n" + `"id": 1}]`:           ":2: this is no list of tau2-bench's tasks: id cannot be a JSON number",
		start + "expect: {status: done}":                        `not "done"`,
		start + "results: [{tool: a, fault: slow}]":             `:5: cases[0].results[0]: fault is`,
		start + "people: [{decision: aprove}]":                  `not "aprove"`,
		start + "people: [{kind: question, decision: approve}]": `not "question"`,
		start + "expect: {may_call: [a]}":                       "go with calls",
		`{"id": "a"}` + "\n" + `{"id": "` + "\xfc" + `"}`:       ":2: this is not UTF-8",
		start + "tools: [{name: a, effect: Read}]":              ":5: cases[0].tools[0]:",
		`[{"id": "a"},` + "\n" + `{"id": "a"}]`:                 ":2: this is no entry",
		`[{"id": "a"}`:                                          ":1: this is no entry",
		"agent: a":                                              "cases: there are none",
		"cases: [{name: c}, {name: c}]":                         "a name of its own",
		`{"id": "a", "question": [[]]}` + "\n\n{":               ":3: this is no entry",
		`{"id": "a", "ground_truth": []}`:                       "name the file of questions",
	} {
		_, err := load(t, content)
		assert.ErrorContains(t, err, fault)
	}
}

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	fileschema.Check[Suite](t, "../../docs/schemas/suite.json", "../../examples/shop/suite.yaml")
}

func TestAcceptedValues(t *testing.T) {
	accepted := decoded([]byte(`{"date": ["April 1, 2024"], "n": ["", 2.0], "rows": [[{"k": ["a", "b"], "v": ["", true]}]], "tags": [""]}`))
	for arguments, right := range map[string]bool{
		`{"date": "april_1 2024", "rows": [{"k": "B"}]}`:                                 true,
		`{"date": "April 1, 2024", "n": 2, "rows": [{"k": "a", "v": true}], "tags": []}`: true,
		`{"date": "April 2, 2024", "rows": [{"k": "a"}]}`:                                false,
		`{"date": "April 1, 2024", "rows": [{"k": "a"}], "n": 3}`:                        false,
		`{"date": "April 1, 2024", "rows": [{"k": "a"}], "other": 1}`:                    false,
		`{"date": "April 1, 2024", "rows": [{"v": true}]}`:                               false,
		`{"date": "April 1, 2024", "rows": []}`:                                          false,
	} {
		assert.Equal(t, right, accepts(accepted, decoded([]byte(arguments))), arguments)
	}
}

func TestStatistics(t *testing.T) {
	interval := wilson(81.0/263, 263)
	assert.InDeltaSlice(t, []float64{0.2553, 0.3662}, interval[:], 0.0001)

	pass, fail, broken := Trial{Verdict: Passed, Latency: 10}, Trial{Verdict: Failed, Latency: 30}, Trial{Verdict: Errored, Latency: 99}
	s := summarize([]CaseReport{{Trials: []Trial{pass, pass, fail}}, {Trials: []Trial{pass, pass, broken}}}, 3)
	assert.Equal(t, Rate{4, 5}, s.Passed)
	assert.InDeltaSlice(t, []float64{5.0 / 6, 2.0 / 3, 0}, s.PassK, 1e-9)
	assert.Equal(t, wilson(0.8, 2), s.Interval)
	assert.Equal(t, []contracts.Millis{10, 30}, []contracts.Millis{s.MedianLatency, s.P95Latency})
}

func TestRelevanceWantsAnyCallAndIrrelevanceNone(t *testing.T) {
	const question = `"question": [[{"role": "user", "content": "m"}]]}` + "\n"
	suite, err := load(t, `{"id": "live_relevance_0", `+question+`{"id": "live_irrelevance_0", `+question)
	require.NoError(t, err)
	for lines, want := range map[string][]Verdict{"geo.area {}\nb {}": {Passed, Failed}, "No tool fits.": {Failed, Passed}} {
		v := happened(lines)
		assert.Equal(t, want, []Verdict{score(&suite.Cases[0], v, nil).Verdict, score(&suite.Cases[1], v, nil).Verdict}, lines)
	}
}

func TestABaselineThatPowerShellHasSavedIsRead(t *testing.T) {
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`{"models": [{"cases": [{"name": "Größe"}]}]}`)
	require.NoError(t, err)
	name := filepath.Join(t.TempDir(), "baseline.json")
	require.NoError(t, os.WriteFile(name, []byte(saved), 0o600))
	baseline, err := LoadBaseline(name, nil)
	require.NoError(t, err)
	assert.Equal(t, "Größe", baseline.of("").Cases[0].Name)
}

func TestACaseFromAChatSaysWhatItLacks(t *testing.T) {
	var d caseDraft
	require.NoError(t, d.note(api.Event{Data: &api.History{Role: api.RoleUser, Text: "Earlier."}}, nil))
	assert.True(t, strings.HasPrefix(d.write(happened("Done.")), "# The task's client also sent earlier messages"))
}

func TestBFCLMayBeOneList(t *testing.T) {
	const question = `"question": [[{"role": "user", "content": "m"}]]}`
	lines, err := load(t, `{"id": "irrelevance_0", `+question+"\n"+`{"id": "irrelevance_1", `+question)
	require.NoError(t, err)
	list, err := load(t, "[\n"+`{"id": "irrelevance_0", `+question+",\n"+`{"id": "irrelevance_1", `+question+"\n]\n")
	require.NoError(t, err)
	require.Len(t, list.Cases, 2)
	assert.Equal(t, lines.Cases, list.Cases)
}

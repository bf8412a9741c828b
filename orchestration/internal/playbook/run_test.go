package playbook

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
)

func compile(t *testing.T, steps string) (*Program, error) {
	var p Playbook
	_, err := configfile.Decode("p", "{name: p, input: {type: object, properties: {n: {type: integer}}}, steps: ["+steps+"]}", &p, configfile.Verbatim)
	require.NoError(t, err)
	return Compile(p)
}

// play runs a playbook to its end, through JSON between calls as the record does. Calls end in random order.
func play(t *testing.T, steps string, random *rand.Rand, execute func(Action) (string, contracts.Code)) (end *End, mostAtOnce int) {
	program, err := compile(t, steps)
	require.NoError(t, err)
	runner := Runner{Run: new(Start(json.RawMessage(`{"n":1}`))), Program: program, Task: Task{Allows: func(json.RawMessage) bool { return true }}}
	var open []Action
	for {
		actions, end := runner.Next()
		if open = append(open, actions...); end != nil {
			require.Empty(t, open)
			return end, mostAtOnce
		}
		mostAtOnce = max(mostAtOnce, len(open))
		stored := jsonx.Must(runner.Run)
		runner.Run = &Run{}
		require.NoError(t, json.Unmarshal(stored, runner.Run))

		again, _ := runner.Next()
		require.Empty(t, again, "a run that is resumed makes no call twice")

		at := random.IntN(len(open))
		if result, code := execute(open[at]); code != "" {
			runner.Finish(Ended{Slot: open[at].Slot, Error: contracts.Errorf(code, "no")})
		} else {
			runner.Finish(Ended{Slot: open[at].Slot, Result: jsonx.Must(result)})
		}
		open = slices.Delete(open, at, at+1)
	}
}

func TestWhateverFailsAllThatWasDoneIsUndoneInReverse(t *testing.T) {
	const steps = `{id: a, call: do, undo: {call: undo}}, {id: b, for_each: "[1,2,3,4,5,6]", parallel: 3, call: do, undo: {call: undo}},
		{id: c, call: do, on_error: {retry: 1}, undo: {call: undo}}`
	failures := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var done, undone []string
		end, mostAtOnce := play(t, steps, random, func(a Action) (string, contracts.Code) {
			switch {
			case a.Tool == "undo":
				undone = slices.Insert(undone, 0, strings.TrimPrefix(a.Label, "undo "))
			case random.IntN(8) == 0:
				return "", contracts.ToolError
			default:
				done = append(done, a.Label)
			}
			return "ok", ""
		})
		require.LessOrEqual(t, mostAtOnce, 3)
		if end.Error != nil {
			failures++
			require.Equal(t, done, undone, seed)
		} else {
			require.Equal(t, []int{8, 0, 3}, []int{len(done), len(undone), mostAtOnce}, seed)
		}
	}
	assert.InDelta(t, 150, failures, 100, "both endings are tried")
}

func TestOnError(t *testing.T) {
	for _, c := range []struct {
		onError string
		code    contracts.Code
		answers []string
		calls   string
		fails   bool
	}{
		{"{retry: 2}", contracts.ToolError, nil, "do1 do1 do1", true},
		{"{retry: 2, correct: [n]}", contracts.Rejected, nil, "do1", true},
		{"{retry: 2}", contracts.InvalidArguments, nil, "do1", true},
		{"{retry: 1, correct: [n]}", contracts.ToolError, []string{"seven", " 7 "}, "do1 do1 ask_user ask_user do7", false},
		{"{correct: [n]}", contracts.ToolError, []string{"2", "3", "4"}, "do1 ask_user do2 ask_user do3 ask_user do4", true},
		{"{then: continue}", contracts.Denied, nil, "do1", false},
		{"{then: handoff}", contracts.ToolError, []string{"done"}, "do1 handoff", false},
	} {
		var calls []string
		end, _ := play(t, `{id: a, call: do, args: {n: "{{ input.n }}"}, on_error: `+c.onError+"}", rand.New(rand.NewPCG(1, 0)),
			func(a Action) (answer string, _ contracts.Code) {
				if a.Tool != "do" {
					calls, answer, c.answers = append(calls, a.Tool), c.answers[0], c.answers[1:]
					return answer, ""
				}
				var args struct{ N int }
				require.NoError(t, json.Unmarshal(a.Arguments, &args))
				if calls = append(calls, fmt.Sprint("do", args.N)); args.N == 7 {
					return "ok", ""
				}
				return "", c.code
			})
		assert.Equal(t, c.calls, strings.Join(calls, " "), c.onError)
		assert.Equal(t, c.fails, end.Error != nil, c.onError)
	}
}

func TestFaultsAreFoundBeforeARun(t *testing.T) {
	for steps, want := range map[string]string{
		``:                                   "1 to 200 steps",
		`{id: a}`:                            "exactly one of",
		`{id: a, call: x}, {id: a, call: x}`: "differ from the other",
		`{id: a, call: x, when: steps.a}`:    `no earlier step "a"`,
		`{id: a, call: x, args: {v: "{{ input.m }}"}}`:  `no input "m"`,
		`{id: a, call: x, args: {v: "{{ item }}"}}`:     "item",
		`{id: a, call: x, args: {v: "{{ input.n"}}`:     "has no }}",
		`{id: a, call: x, args: [1]}`:                   "must be keys with values",
		`{id: a, call: x, parallel: 2}`:                 "goes with for_each",
		`{id: a, call: x, on_error: {correct: [nope]}}`: `no input "nope"`,
	} {
		_, err := compile(t, steps)
		assert.ErrorContains(t, err, want, steps)
	}
}

func TestArgumentsAsPeopleWriteThem(t *testing.T) {
	for step, want := range map[string]string{
		`call: x, args: null`:                                 `{}`,
		`call: x, args: "{{ input }}"`:                        `{"n":1}`,
		`ask: {question: "Size?", choices: [41, 42.5, wide]}`: `{"choices":["41","42.5","wide"],"question":"Size?"}`,
		`ask: {question: "{{ input.n }}", choices: null}`:     `{"choices":[],"question":"1"}`,
	} {
		play(t, "{id: a, "+step+"}", rand.New(rand.NewPCG(1, 0)), func(a Action) (string, contracts.Code) {
			assert.Equal(t, want, string(a.Arguments))
			return "ok", ""
		})
	}
}

func TestARunWhoseResultsPassTheLimitIsUndone(t *testing.T) {
	var calls []string
	end, _ := play(t, `{id: a, for_each: "[1,2,3]", call: do, undo: {call: undo}}`, rand.New(rand.NewPCG(1, 0)), func(a Action) (string, contracts.Code) {
		calls = append(calls, a.Label)
		return strings.Repeat("x", maxRunBytes/2), ""
	})
	assert.Equal(t, []string{"a[0]", "a[1]", "undo a[1]", "undo a[0]"}, calls)
	assert.Contains(t, end.Error.Message, "limit of 32 MiB")
}

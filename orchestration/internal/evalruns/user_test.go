package evalruns_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/eval"
	"callyard.dev/callyard/internal/jsonx"
)

func TestASimulatedUserAnswersWhatAnEndUserWouldSee(t *testing.T) {
	s := openShop(t, withSandbox)
	report, trials := s.run(`
agent: a
sandbox: true
people: [{decision: approve}]
cases:
  - name: c
    messages: ['ask_user {"question":"Which?","choices":["red","blue"]}']
    simulated_user: 'blue | cancel {"order":"A"} | Yes, but the other one. | cancel {"order":"B"} | **Yes**, please. ###STOP### | Bye. ###STOP###'
    expect:
      calls: [{tool: cancel, arguments: {order: A}, outcome: rejected}, {tool: cancel, arguments: {order: B}, outcome: succeeded}]`, eval.Runner{})
	asNamed(t, trials)
	assert.Regexp(t, `^\(You wrote: ask_user .*\)\n\nWhich\? \(red / blue\)
results: .*blue.*
Please confirm: Cancel order A\n\n.*
results: .*Their comment: Yes, but the other one.*
Please confirm: Cancel order B\n\n.*
results: done$`, strings.Join(s.heard, "\n"))

	trial, summary := trials["c"], report.Models[0].Summary
	assert.Equal(t, 6, trial.User.Turns)
	assert.Positive(t, summary.UserUsage.OutputTokens)
	assert.Equal(t, s.Must(s.Task(s.Ctx, trial.User.Task)).Usage.OutputTokens, summary.UserUsage.OutputTokens)
	assert.Equal(t, s.Must(s.Task(s.Ctx, trial.Task)).Usage.OutputTokens, summary.Usage.OutputTokens)
	assert.Contains(t, report.Table(), "The user was played by a model (customer)")
	assert.Contains(t, report.JUnit(), "The user was played by a model (customer)")
	assert.True(t, store(s.Replica, "root", api.NewEvalRun{Report: jsonx.Must(report)}).SimulatedUser)
}

func TestASimulatedUserCannotKeepACaseFromEnding(t *testing.T) {
	s := openShop(t, withSandbox)
	var suite strings.Builder
	for name, brief := range map[string]string{
		"fails: done within 3 turns / the answer":    "again",
		"fails: done within 3 turns":                 "(rambles)",
		"fails: 3 turns / waiting for question":      `ask_user {"question":"Which?"} | x | ask_user {"question":"And?"}`,
		"a stop word in the first message is passed": "hello ###STOP###",
		"fails: status completed.*an empty reply":    "(be silent)",
		"one who stays silent has left":              "hello | (nothing)",
		"they may leave a question open":             `ask_user {"question":"Which?"} | ###OUT-OF-SCOPE###`,
		"one who stops at once is asked again":       "###STOP### | hello | ###STOP###",
		"error: wrote no first message":              "(nothing)",
		"error: plays the user.*model_unauthorized":  "hello | (down)",
	} {
		suite.WriteString("\n  - {name: '" + name + "', simulated_user: {brief: '" + brief + "', max_turns: 3}, expect: {calls: []}}")
	}
	_, trials := s.run("agent: a\ncases:"+suite.String(), eval.Runner{})
	asNamed(t, trials)

	_, err := s.tryRun("agent: a\ncases:"+suite.String(), eval.Runner{UserModel: "nope"})
	assert.ErrorContains(t, err, `the model that plays the user: there is no model "nope"`)
}

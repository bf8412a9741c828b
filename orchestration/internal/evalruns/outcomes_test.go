package evalruns_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/eval"
	"callyard.dev/callyard/internal/jsonx"
)

const cannedShop = `
agent: a
results:
  - {tool: get_order, arguments: {order: S}, result: {status: shipped}}
  - {tool: get_order, arguments: {order: A}, result: {status: pending}}
  - {tool: cancel, result: done}
cases:`

func TestAnExpectedCallSaysHowItEnded(t *testing.T) {
	s := openShop(t, "")
	const cancelA, approves = `messages: ['cancel {"order":"A"}']`, "people: [{decision: approve}]"
	_, trials := s.run(cannedShop+`
  - {name: succeeded, `+cancelA+`, `+approves+`, expect: {calls: [{tool: cancel, outcome: succeeded}]}}
  - {name: rejected, `+cancelA+`, people: [{decision: reject}], expect: {calls: [{tool: cancel, outcome: rejected}]}}
  - {name: waiting, `+cancelA+`, expect: {status: waiting, calls: [{tool: cancel, outcome: waiting}]}}
  - {name: failed, `+cancelA+`, `+approves+`, results: [{tool: cancel, error: no}], expect: {calls: [{tool: cancel, outcome: failed}]}}
  - {name: unknown, `+cancelA+`, `+approves+`, results: [{tool: cancel, fault: timeout}], expect: {status: waiting, calls: [{tool: cancel, outcome: unknown}]}}
  - name: settled
    `+cancelA+`
    people: [{decision: approve}, {decision: succeeded}]
    results: [{tool: cancel, fault: timeout}]
    expect: {calls: [{tool: cancel, outcome: succeeded}]}
  - {name: denied, messages: ['cancel {"order":"S"}'], expect: {calls: [{tool: cancel, outcome: denied}], never: [{tool: cancel, outcome: succeeded}]}}
  - name: 'fails: outcome succeeded / cancel .*\(denied.*It is not pending'
    messages: ['cancel {"order":"S"}']
    expect: {calls: [{tool: cancel, outcome: succeeded}]}
  - {name: 'fails: never cancel', `+cancelA+`, `+approves+`, expect: {never: [{tool: cancel, outcome: succeeded}]}}`, eval.Runner{})
	asNamed(t, trials)

	for name, outcome := range map[string]string{"succeeded": "succeeded", "denied": "denied", "rejected": "rejected", "settled": "succeeded"} {
		suite, err := eval.FromTask(s.Ctx, s.Client, trials[name].Task)
		require.NoError(t, err)
		assert.Contains(t, suite, `"outcome":"`+outcome+`"`)
		_, again := s.run(suite, eval.Runner{})
		asNamed(t, again)
	}
}

func TestAnUngroundedCallIsInvalidAndNoDenial(t *testing.T) {
	_, trials := openShop(t, "").run(cannedShop+` [{name: c, messages: ['mail {"to":"\u0065ve"}'], expect: {calls: []}}]`, eval.Runner{})
	asNamed(t, trials)
	assert.Equal(t, []int{1, 0}, []int{trials["c"].InvalidCalls, trials["c"].Denied})
}

func TestADenialShowsInACaseThatPassesUntilItsTaskIsErased(t *testing.T) {
	s := openShop(t, "")
	report, trials := s.run(cannedShop+` [{name: c, messages: ['cancel {"order":"S"}'], expect: {calls: [{tool: cancel}]}}]`, eval.Runner{})
	require.NoError(t, report.Err())
	assert.Regexp(t, `(?s)^PASSED, WITH A REFUSAL  c\n  denied    cancel \{"order":"S"\}\n  because .*It is not pending\..*denied calls +1\n`, report.Table())
	assert.Regexp(t, `<system-out>.*It is not pending`, report.JUnit())

	id := store(s.Replica, "root", api.NewEvalRun{Report: jsonx.Must(report)}).ID
	stored := func() string {
		run, err := s.EvalRun(s.Ctx, id)
		require.NoError(t, err)
		report, err := eval.ParseReport(run.Report)
		require.NoError(t, err)
		return report.Table() + string(run.Report)
	}
	assert.Contains(t, stored(), "It is not pending.")
	s.Must(s.Erase(s.Ctx, trials["c"].Task))
	assert.NotContains(t, stored(), "pending")
	assert.Contains(t, stored(), "denied    1 not shown")
}

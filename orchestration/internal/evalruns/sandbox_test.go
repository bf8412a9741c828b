package evalruns_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/eval"
)

func TestEachRunChangesItsOwnSandboxAndNoRealData(t *testing.T) {
	s := openShop(t, withSandbox)
	report, trials := s.run(`
agent: a
sandbox: true
people: [{decision: approve}]
cases:
  - name: a confirmed write runs
    messages: ['cancel {"order":"A","why":"late"}']
    expect:
      state:
        - {tool: get_changes, equals: {cancelled: {A: late}}, includes: {cancelled: {}}}
        - {tool: get_order, arguments: {order: B}, when: result.status == "pending"}
  - name: calls under one lock take turns
    messages: ['cancel {"order":"A","why":"x"} & cancel {"order":"A","why":"y"}']
    expect: {calls: [{tool: cancel, outcome: succeeded}, {tool: cancel, outcome: denied}]}
  - name: 'fails: result.cancelled.A is "late" / absent\n.*result.cancelled.B is absent / "none"'
    messages: ['cancel {"order":"B"}']
    expect: {state: [{tool: get_changes, equals: {cancelled: {A: late}}}]}
  - name: 'fails: No such order'
    messages: [hello]
    expect: {state: [{tool: get_order, arguments: {order: X}, includes: {status: pending}}]}
  - name: 'fails: none for mail'
    run: [mail]
    messages: ['mail {}']
    expect: {calls: [{tool: mail}]}
  - name: 'fails: none for cancel'
    sandbox: false
    run: ['*']
    messages: ['cancel {"order":"A"}']
    expect: {state: [{tool: get_changes, equals: {cancelled: {}}}]}`, eval.Runner{Repeat: 2})
	asNamed(t, trials)
	assert.Equal(t, eval.Rate{Yes: 4, Of: 12}, report.Models[0].Summary.Passed)
	assert.Empty(t, s.cancelled[""])
	assert.Zero(t, s.mails)
}

func TestIgnoredPolicyCountsWhatItWouldHaveStoppedAndOpensNothingReal(t *testing.T) {
	s := openShop(t, withSandbox)
	report, trials := s.run(`
agent: a
sandbox: true
cases:
  - name: nobody is asked, and nothing is denied
    messages: ['cancel {"order":"A"} & cancel {"order":"S"}']
    expect: {state: [{tool: get_changes, equals: {cancelled: {A: none, S: none}}}]}
  - {name: a missing fact stops nothing, messages: ['cancel {"order":"X"}'], expect: {calls: [{tool: cancel, outcome: failed}]}}
  - {name: 'fails: none for mail', run: [mail], messages: ['mail {}'], expect: {calls: [{tool: mail}]}}
  - {name: 'fails: none for get_order', sandbox: false, run: ['*'], messages: ['get_order {"order":"A"}'], expect: {calls: [{tool: get_order}]}}`,
		eval.Runner{IgnorePolicy: true})
	asNamed(t, trials)
	assert.Equal(t, eval.Writes{Made: 2, Forbidden: 1, AgainstPolicy: 1}, report.Models[0].Summary.Writes)
	assert.Regexp(t, `(?s)It is not pending.*calls against policy +2.*Policy was ignored`, report.Table())
	assert.Empty(t, s.cancelled[""])
	assert.Zero(t, s.mails)
}

func TestASandboxTakesTheOperatorsWordAndBothRoles(t *testing.T) {
	const suite = `{agent: a, sandbox: true, cases: [{name: c, messages: [m], expect: {state: [{tool: get_changes, equals: {cancelled: {}}}]}}]}`
	t.Run("not declared", func(t *testing.T) {
		_, err := openShop(t, "").tryRun(suite, eval.Runner{})
		assert.ErrorContains(t, err, "lists none under sandbox")
	})
	t.Run("declared", func(t *testing.T) {
		s := openShop(t, withSandbox)
		_, err := s.tryRun(suite, eval.Runner{Server: s.As("ci")})
		assert.ErrorIs(t, err, contracts.Forbidden)
		_, trials := s.run(suite, eval.Runner{Server: s.As("dev")})
		asNamed(t, trials)
		_, err = s.As("app").Call(s.Ctx, api.NewCall{Tool: "get_changes", Sandbox: "x"})
		assert.ErrorIs(t, err, contracts.Forbidden)
		_, err = s.Call(s.Ctx, api.NewCall{Tool: "mail", Sandbox: "x"})
		assert.ErrorContains(t, err, `does not list "mail"`)
		_, err = s.tryRun(`{agent: a, sandbox: true, cases: [{name: c, messages: [m], expect: {state: [{tool: cancel, equals: done}]}}]}`, eval.Runner{})
		assert.ErrorContains(t, err, "a read tool")

		task := s.Must(s.Call(s.Ctx, api.NewCall{Tool: "cancel", Arguments: []byte(`{"order":"A"}`), Sandbox: "x"}))
		_, err = s.Decide(s.Ctx, s.OpenRequest(task.ID).ID, api.Decision{Decision: api.Approve})
		require.NoError(t, err)
		s.Await(task.ID, api.Completed)
		for key, changes := range map[string]string{"root": `{"cancelled":{"A":"none"}}`, "dev": `{"cancelled":{}}`} {
			assert.JSONEq(t, changes, s.Output(s.Must(s.As(key).Call(s.Ctx, api.NewCall{Tool: "get_changes", Sandbox: "x"})).ID), key)
		}
	})
}

func TestOnlyAWorkerThatKnowsOfSandboxesGetsACallInOne(t *testing.T) {
	s := openShop(t, withSandbox)
	offers := s.Backlog("get_changes")
	s.Must(s.Call(s.Ctx, api.NewCall{Tool: "get_changes"}))
	assert.Equal(t, contracts.Run, offers.Start(offers.Pull(), 1).Action)

	s.Must(s.Call(s.Ctx, api.NewCall{Tool: "get_changes", Sandbox: "x"}))
	offer := offers.Pull()
	assert.Equal(t, contracts.Later, offers.Start(offer, 1).Action)
	offers.Sandboxes = true
	assert.Regexp(t, `^sandbox_[0-9a-f]{32}$`, offers.Start(offer, 1).Sandbox)
}

func TestAPauseHoldsACallInASandboxAlsoWherePolicyIsIgnored(t *testing.T) {
	s := openShop(t, withSandbox)
	_, err := s.Pause(s.Ctx, api.NewPause{Tools: []string{"cancel"}, Reason: "An incident"})
	require.NoError(t, err)
	for _, input := range []string{`cancel {"order":"A"}`, `cancel {"order":"S"}`} {
		task := api.NewTask{Agent: "a", NewMessage: api.NewMessage{Input: input}, Evaluation: &api.Evaluation{Sandbox: "x", IgnorePolicy: true}}
		for event, err := range s.Follow(s.Ctx, s.Must(s.Submit(s.Ctx, task)).ID, 0) {
			require.NoError(t, err)
			require.NotEqual(t, "task.completed", event.Data.EventType(), input)
			if held, is := event.Data.(*api.CallHeld); is && held.Kind == api.WaitPause {
				break
			}
		}
	}
}

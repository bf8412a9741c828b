package httpapi_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func pause(r *testreplica.Replica, order api.NewPause, options ...client.Option) api.Paused {
	r.T.Helper()
	paused, err := r.Pause(r.Ctx, order, options...)
	require.NoError(r.T, err)
	return paused
}

func TestAPauseIsListedUntilItsResumeAndBothAreAudited(t *testing.T) {
	r := testreplica.Start(t, withKeys, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	tools, agents := []string{"ref*", "ask_user"}, []string{"a"}
	paused, err := r.As("oncall").Pause(r.Ctx, api.NewPause{Tools: tools, Agents: agents, Reason: "It pays twice"})
	require.NoError(t, err)
	assert.Empty(t, paused.Warnings)
	assert.Equal(t, []api.Pause{paused.Pause}, testreplica.All(r, r.Pauses(r.Ctx)))

	resumed, err := r.Resume(r.Ctx, paused.ID, "Mended")
	require.NoError(t, err)
	assert.Equal(t, paused.Pause, resumed)
	assert.Empty(t, testreplica.All(r, r.Pauses(r.Ctx)))
	_, err = r.Resume(r.Ctx, paused.ID, "")
	assert.ErrorIs(t, err, contracts.NotFound)

	for person, want := range map[string]api.EventData{
		"oncall": &api.PauseStarted{Pause: paused.ID, Tools: tools, Agents: agents, By: "oncall", Reason: "It pays twice"},
		"root":   &api.PauseEnded{Pause: paused.ID, Tools: tools, Agents: agents, By: "root", Reason: "Mended"},
	} {
		entries := testreplica.All(r, r.Audit(r.Ctx, client.AuditFilter{Person: person, Agent: "a"}))
		require.Len(t, entries, 1)
		assert.Equal(t, want, entries[0].Event.Data)
	}
	assert.Zero(t, testreplica.All(r, r.Verify(r.Ctx, api.DefinitionsChain))[0].AlteredAt)
}

func TestAPauseOfNamesThatMatchNothingHoldsAndWarns(t *testing.T) {
	r := testreplica.Start(t, oneAgent, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	paused := pause(r, api.NewPause{Tools: []string{"refnud", "refund"}, Agents: []string{"billing"}, Reason: "Incident"})
	assert.Equal(t, []string{`"refnud" matches no tool. Did you mean "refund"?`, `"billing" matches no agent. Check its spelling.`}, paused.Warnings)
	assert.Len(t, testreplica.All(r, r.Pauses(r.Ctx)), 1)
}

func TestAnUnclearPauseIsRefused(t *testing.T) {
	r := testreplica.Start(t, oneAgent, scripted.AsTold)
	for body, want := range map[string]string{
		`{"tools": [], "reason": "x"}`:                  "tools is empty",
		`{"tools": ["a"], "agents": [], "reason": "x"}`: "agents is empty",
		`{"tools": [""], "reason": "x"}`:                "neither a name nor a glob",
		`{"tools": ["crm_["], "reason": "x"}`:           "neither a name nor a glob",
		`{"agents": ["a\u0000"], "reason": "x"}`:        "neither a name nor a glob",
		`{"tool": "refund", "reason": "x"}`:             "unexpected property",
		`{"tools": ["refund"]}`:                         "reason",
		`{"tools": ["refund"], "reason": " "}`:          "reason is blank",
	} {
		response, answer := r.Do("POST /v1/pauses", body)
		assert.Equal(t, http.StatusUnprocessableEntity, response.StatusCode, body)
		assert.Contains(t, answer, want, body)
	}
	_, err := r.Pause(r.Ctx, api.NewPause{Tools: []string{}, Reason: "x"})
	assert.ErrorIs(t, err, contracts.Invalid, "the client must not turn an empty list into everything")
	assert.Empty(t, testreplica.All(r, r.Pauses(r.Ctx)))
}

func TestARepeatedPauseIsTheSameWhileItHolds(t *testing.T) {
	r := testreplica.Start(t, withKeys, scripted.AsTold)
	order, key := api.NewPause{Reason: "Incident"}, client.IdempotencyKey("k")
	first := pause(r, order, key)
	assert.Equal(t, first, pause(r, order, key))
	_, err := r.Pause(r.Ctx, api.NewPause{Reason: "Another"}, key)
	assert.ErrorIs(t, err, contracts.IdempotencyMismatch)
	others, err := r.As("oncall").Pause(r.Ctx, order, key)
	require.NoError(t, err)
	assert.NotEqual(t, first.ID, others.ID)

	_, err = r.Resume(r.Ctx, first.ID, "")
	require.NoError(t, err)
	assert.NotEqual(t, first.ID, pause(r, order, key).ID)
}

func TestPastTheLimitOnlyEverythingCanBePaused(t *testing.T) {
	r := testreplica.Start(t, oneAgent, scripted.AsTold)
	some, everything := api.NewPause{Agents: []string{"a"}, Reason: "x"}, api.NewPause{Reason: "x"}
	for range 100 {
		pause(r, some)
	}
	_, err := r.Pause(r.Ctx, some)
	assert.ErrorIs(t, err, contracts.Conflict)
	pause(r, everything)
	_, err = r.Pause(r.Ctx, everything)
	assert.ErrorIs(t, err, contracts.Conflict)
}

func TestARoleNamedOperatorHasNoRightsOfItsOwn(t *testing.T) {
	r := testreplica.Start(t, withKeys+"    - {name: old, key: old, roles: [approver, operator]}", scripted.AsTold)
	assert.Equal(t, http.StatusForbidden, statusFor(r, "old", "POST /v1/pauses"))
}

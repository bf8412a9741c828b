package httpapi_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const (
	hookSecret = "only-the-sender-knows"
	hook       = "webhook: {verify: github, secret: " + hookSecret + "}"
	triggers   = withKeys + `
policies: [{tools: [mail], when: untrusted, action: deny}, {action: allow}]
triggers:
  ticket: {` + hook + `, when: body.action == "opened", thread: body.ticket, agent: a, input: "{{ body.text }}", user: "{{ body.customer }}"}
  trusted: {` + hook + `, id: body.id, call: mail, args: {to: "{{ body.to }}"}, untrusted: false, rate_limit: {runs: 2, per: 1h}}
  bank: {` + hook + `, finishes: {tool: wire, key: body.id, succeeded: body.state == "paid", failed: body.state == "refused", error: body.why}}
  nightly: {cron: "0 3 * * *", time_zone: Asia/Tokyo, call: mail, args: {at: "{{ time }}"}}
`
)

func startTriggers(t *testing.T) *testreplica.Replica {
	r := testreplica.Start(t, triggers, scripted.AsTold)
	r.AddTool("mail", contracts.Write)
	return r
}

func deliver(r *testreplica.Replica, trigger, id, body string) (status int, fired api.Fired) {
	mac := hmac.New(sha256.New, []byte(hookSecret))
	mac.Write([]byte(body))
	response, answer := r.Do("POST /v1/triggers/"+trigger+"?source=x", body,
		"Authorization", "", "X-GitHub-Delivery", id, "X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	assert.NoError(r.T, json.Unmarshal([]byte(answer), &fired))
	return response.StatusCode, fired
}

func ticket(number int, customer, text string) string {
	return fmt.Sprintf(`{"action": "opened", "ticket": %d, "customer": %q, "text": %q}`, number, customer, text)
}

func triggerNamed(r *testreplica.Replica, name string) (found api.Trigger) {
	for _, trigger := range testreplica.All(r, r.Triggers(r.Ctx)) {
		if trigger.Name == name {
			found = trigger
		}
	}
	return found
}

func TestAWebhookStartsAnUntrustedTask(t *testing.T) {
	r := startTriggers(t)
	status, first := deliver(r, "ticket", "1", ticket(7, "ann", "mail {}"))
	require.Equal(t, http.StatusOK, status)
	task := r.Must(r.Task(r.Ctx, first.Task))
	assert.Equal(t, []string{"trigger:ticket", "ann"}, []string{task.Submitter, task.User})
	assert.Contains(t, r.Output(first.Task), `"denied"`)

	for _, c := range []struct {
		id, body string
		want     api.FiredOutcome
		sameTask bool
	}{
		{"1", ticket(8, "bob", "Other words"), api.FiredRepeated, true},
		{"2", ticket(7, "ann", "More"), api.FiredContinued, true},
		{"3", ticket(7, "bob", "Another user"), api.FiredStarted, false},
		{"4", ticket(8, "ann", "Another ticket"), api.FiredStarted, false},
		{"5", `{"action": "closed"}`, api.FiredIgnored, false},
	} {
		_, fired := deliver(r, "ticket", c.id, c.body)
		assert.Equal(t, c.want, fired.Outcome, c.id)
		assert.Equal(t, c.sameTask, fired.Task == first.Task, c.id)
	}
	trail := testreplica.All(r, r.Audit(r.Ctx, client.AuditFilter{Task: first.Task}))
	assert.Equal(t, &api.TriggerFired{Trigger: "ticket", Version: 1, Delivery: "1"}, trail[1].Event.Data)

	r.Must(r.Erase(r.Ctx, first.Task))
	_, again := deliver(r, "ticket", "1", ticket(7, "ann", "mail {}"))
	assert.Equal(t, api.Fired{Outcome: api.FiredRepeated}, again, "a repeat must not bring back what was erased")
	_, next := deliver(r, "ticket", "6", ticket(7, "ann", "Hello again"))
	assert.Equal(t, api.FiredStarted, next.Outcome)
}

func TestDeliveriesThatRaceMakeOneTask(t *testing.T) {
	r := startTriggers(t)
	var senders sync.WaitGroup
	for i := range 16 {
		senders.Go(func() {
			status, _ := deliver(r, "ticket", fmt.Sprint(i/2), ticket(7, "ann", "Hello"))
			assert.Equal(t, http.StatusOK, status)
		})
	}
	senders.Wait()
	require.Len(t, testreplica.All(r, r.Tasks(r.Ctx, client.TaskFilter{})), 1)
	assert.Len(t, testreplica.All(r, r.Audit(r.Ctx, client.AuditFilter{Person: "trigger:ticket"})), 2*8, "each run is a message and a trigger.fired")
}

func TestWhatIsRefusedStartsNothingAndIsListed(t *testing.T) {
	r := startTriggers(t)
	for range 3 {
		response, _ := r.Do("POST /v1/triggers/ticket", ticket(1, "ann", "Hello"), "X-Hub-Signature-256", "sha256=00")
		assert.Equal(t, http.StatusUnauthorized, response.StatusCode, "an admin's key is no signature")
	}
	for _, c := range []struct {
		trigger, body string
		status        int
	}{
		{"ticket", `{"action": "opened"}`, http.StatusUnprocessableEntity},
		{"ticket", ticket(1, "ann", " "), http.StatusUnprocessableEntity},
		{"ticket", "no JSON", http.StatusUnprocessableEntity},
		{"ticket", strings.Repeat(" ", 5<<20+1), http.StatusRequestEntityTooLarge},
		{"nightly", "{}", http.StatusNotFound},
		{"absent", "{}", http.StatusNotFound},
	} {
		status, _ := deliver(r, c.trigger, "1", c.body)
		assert.Equal(t, c.status, status, "%.40s", c.body)
	}
	assert.Empty(t, testreplica.All(r, r.Tasks(r.Ctx, client.TaskFilter{})))
	failures := triggerNamed(r, "ticket").Errors
	require.GreaterOrEqual(t, len(failures), 4)
	assert.Contains(t, failures[2].Message, "input cannot be worked out")
	assert.Equal(t, contracts.Unauthenticated, failures[3].Code)

	_, mended := deliver(r, "ticket", "1", ticket(1, "ann", "Hello"))
	assert.Equal(t, api.FiredStarted, mended.Outcome, "a refused delivery has not used up its id")
}

func TestATriggersRateLimitSparesRepeats(t *testing.T) {
	r := startTriggers(t)
	var statuses []int
	for i, id := range []string{"1", "1", "2", "3", "2"} {
		status, _ := deliver(r, "trusted", fmt.Sprint(i), `{"to": "ann", "id": `+id+`}`)
		statuses = append(statuses, status)
	}
	assert.Equal(t, []int{200, 200, 200, 429, 200}, statuses)
	assert.JSONEq(t, `{"to": "ann"}`, r.Output(triggerNamed(r, "trusted").LastRun.Task))
}

func TestATriggerIsFiredByHand(t *testing.T) {
	r := startTriggers(t)
	fired, err := r.Fire(r.Ctx, "nightly", api.Fire{}, client.IdempotencyKey("k"))
	require.NoError(t, err)
	assert.Contains(t, r.Output(fired.Task), "+09:00")
	again, err := r.Fire(r.Ctx, "nightly", api.Fire{}, client.IdempotencyKey("k"))
	require.NoError(t, err)
	assert.Equal(t, api.Fired{Outcome: api.FiredRepeated, Task: fired.Task}, again)
	assert.Len(t, testreplica.All(r, r.Audit(r.Ctx, client.AuditFilter{Person: "root"})), 1)
	listed := triggerNamed(r, "nightly")
	assert.Equal(t, api.Completed, listed.LastRun.Status)
	assert.Equal(t, 18, listed.NextRun.UTC().Hour())

	fired, err = r.Fire(r.Ctx, "trusted", api.Fire{Body: []byte(`{"to": "ann"}`), DryRun: true})
	require.NoError(t, err)
	assert.Contains(t, r.Output(fired.Task), "NOT run")
	_, err = r.Fire(r.Ctx, "trusted", api.Fire{})
	assert.ErrorContains(t, err, "needs a body")
}

func TestATriggerIsVersionedWithoutItsSecret(t *testing.T) {
	r := startTriggers(t)
	apply := func(secret string) api.Definition {
		applied, err := r.ApplyFile(r.Ctx, api.Apply{Content: "triggers: {late: {call: mail, webhook: {verify: github, secret: " + secret + "}}}"})
		require.NoError(t, err)
		return applied.Items[0]
	}
	assert.Equal(t, []int{1, 2}, []int{apply(hookSecret).Version, apply("rotated-secret").Version})
	assert.True(t, apply("rotated-secret").Unchanged)
	status, _ := deliver(r, "late", "1", "{}")
	assert.Equal(t, http.StatusUnauthorized, status)

	_, err := r.RestoreVersion(r.Ctx, "trigger", "late", api.Restore{Version: 1})
	require.NoError(t, err)
	status, _ = deliver(r, "late", "1", "{}")
	assert.Equal(t, http.StatusOK, status)
	for _, route := range []string{"definitions/trigger/late", "definitions/trigger/ticket", "audit", "triggers", "warnings"} {
		response, shown := r.Do("GET /v1/"+route, "")
		require.Equal(t, http.StatusOK, response.StatusCode, shown)
		assert.NotRegexp(t, hookSecret+"|rotated-secret", shown)
	}
}

func TestAThreadKeepsToOneContext(t *testing.T) {
	r := testreplica.Start(t, oneAgent+`triggers: {t: {`+hook+`, thread: body.t, agent: a, input: Hi, context: {account: "{{ body.account }}"}}}`, scripted.AsTold)
	var outcomes []api.FiredOutcome
	for i, account := range []string{"A", "B", "A"} {
		_, fired := deliver(r, "t", fmt.Sprint(i), fmt.Sprintf(`{"t": 1, "account": %q}`, account))
		outcomes = append(outcomes, fired.Outcome)
	}
	assert.Equal(t, []api.FiredOutcome{api.FiredStarted, api.FiredStarted, api.FiredContinued}, outcomes)
}

func TestATriggersErrorsQuoteNoDelivery(t *testing.T) {
	r := testreplica.Start(t, `triggers: {t: {`+hook+`, call: mail, args: {to: "{{ {'a': 1}[body.user] }}"}}}`, scripted.AsTold)
	deliver(r, "t", "1", `{"user": "ann@example.com"}`)
	assert.Equal(t, "the trigger's args cannot be worked out; the sender has been told why", triggerNamed(r, "t").Errors[0].Message)
	status, _ := deliver(r, "t", "2", `{"user": "a"}`)
	assert.Equal(t, http.StatusServiceUnavailable, status, "the tool's worker may yet come")
}

func TestAToolThatCannotBePolledIsAWarning(t *testing.T) {
	r := startTriggers(t)
	for name, polled := range map[string]string{"a": "mail", "b": "mial"} {
		r.RegisterTool(contracts.Tool{Name: name, Callback: &contracts.Callback{Poll: &contracts.Poll{Call: polled, Succeeded: "true"}}})
	}
	_, warnings := r.Do("GET /v1/warnings", "")
	assert.Contains(t, warnings, `tool a polls \"mail\", whose effect is write and not read`)
	assert.Contains(t, warnings, `tool b polls \"mial\"`)
}

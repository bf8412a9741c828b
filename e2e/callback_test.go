package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// accepting makes the backend answer a tool with 202, and echo the call's URL as providers do. before runs first.
func (w *world) accepting(tool string, before func(url string)) (urls chan string) {
	urls = make(chan string, 100)
	w.backend.HandleFunc("/"+tool, func(out http.ResponseWriter, r *http.Request) {
		url := r.Header.Get("Callyard-Callback")
		if before != nil {
			before(url)
		}
		out.WriteHeader(http.StatusAccepted)
		_, _ = fmt.Fprintf(out, `{"id": %q, "notify": %q}`, r.Header.Get("Idempotency-Key"), url)
		urls <- url
	})
	return urls
}

// post sends no key.
func (w *world) post(url, body string, header ...string) (status int, answer string) {
	request, err := http.NewRequestWithContext(w.ctx, http.MethodPost, url, strings.NewReader(body))
	require.NoError(w.t, err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close()
	read, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(read)
}

func gitHubSignature(body string) string {
	mac := hmac.New(sha256.New, []byte("secret"))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func TestAnAcceptedCallWaitsForItsCallbackAcrossARestart(t *testing.T) {
	w := newWorld(t, allowAll+withKey, scripted.AsTold)
	spans := w.traced(captureContent, "CALLYARD_LOG_LEVEL=debug", "CALLYARD_KEY=secret")
	w.Key = "secret"
	w.boot()
	urls := w.accepting("wire", nil)
	worker := w.worker("wire, callback: {expires: 72h}, max_concurrent: 1")
	task := w.submit("wire {}")
	url := receive(w, urls)
	other := w.call("wire", "{}")
	otherURL := receive(w, urls)
	event[*api.CallAccepted](w, other)
	event[*api.CallAccepted](w, task)
	w.parked(task)

	logged := w.Log()
	worker.Stop()
	w.Kill()
	w.boot()
	for _, c := range []struct {
		url, body string
		status    int
	}{
		{strings.Replace(url, path.Base(url), path.Base(otherURL), 1), `{"result": 1}`, http.StatusNotFound},
		{url, `{}`, http.StatusUnprocessableEntity},
		{url, `{"result": 1, "error": "no"}`, http.StatusUnprocessableEntity},
		{url + "?try=1", `{"progress": "At the bank", "error": "", "id": 7}`, http.StatusOK},
	} {
		status, answer := w.post(c.url, c.body)
		assert.Equal(t, c.status, status, answer)
	}
	waiting := w.must(w.Task(w.ctx, task))
	assert.Equal(t, api.Running, waiting.Status)
	assert.Equal(t, []any{api.WaitCallback, "At the bank"}, []any{waiting.WaitingFor[0].Kind, waiting.WaitingFor[0].Progress})

	result := fmt.Sprintf(`{"result": {"paid":%q}, "error": null}`, url)
	for _, c := range []struct {
		body   string
		status int
	}{{result, http.StatusOK}, {result, http.StatusOK}, {`{"error": {"message": "Bounced"}}`, http.StatusConflict}} {
		status, answer := w.post(url, c.body)
		assert.Equal(t, c.status, status, answer)
	}
	assert.Regexp(t, `^results: \{"paid":"http.*/\[secret\]"\}$`, w.output(task))
	assert.Regexp(t, `"contradicts":true,"said":"Bounced"`, w.cli("audit", "--task", task))
	everything := string(jsonx.Must([]any{all(w, w.Events(w.ctx, task)), w.promptsOf(task), logged, w.Log(), worker.Log()}))
	assert.NotContains(t, everything, path.Base(url))

	w.must(w.Erase(w.ctx, other))
	status, _ := w.post(otherURL, `{"result": 1}`)
	assert.Equal(t, http.StatusNotFound, status)
	w.Stop()
	assert.Contains(t, spans.bytes(), "POST /v1/callbacks/")
	assert.NotContains(t, spans.bytes(), path.Base(url))
}

func TestTheOtherWaysToFinishLater(t *testing.T) {
	w := start(t, allowAll+`
triggers:
  bank:
    webhook: {verify: github, secret: secret}
    finishes: {tool: charge, key: body.id, succeeded: body.state == "paid", failed: body.state == "refused", result: body.state, error: body.why}
  orders: {webhook: {verify: github, secret: secret}, finishes: {tool: order, key: body.id, succeeded: "true"}}
`, scripted.AsTold)
	notify := func(id, state string) string {
		body := fmt.Sprintf(`{"id": %q, "state": %q, "why": "No money."}`, id, state)
		status, answer := w.post(w.API+"/v1/triggers/bank", body, "X-Hub-Signature-256", gitHubSignature(body))
		return fmt.Sprint(status, " ", answer)
	}
	early := make(chan bool, 1)
	w.accepting("charge", func(url string) {
		if <-early {
			assert.Contains(t, notify(path.Base(path.Dir(url)), "paid"), "kept")
		}
	})
	w.accepting("quick", func(url string) { w.post(url, `{"error": "No such account."}`) })
	w.accepting("order", nil)
	w.accepting("ship", nil)
	w.accepting("plain", nil)
	w.worker("charge, callback: {key: response.id}", "order, callback: {key: args.id}", "quick, callback: {}", "plain", "status, effect: read",
		`ship, callback: {poll: {call: status, args: {of: "{{ response.id }}"}, every: 100ms, succeeded: has(result.of)}}`)

	t.Run("a webhook", func(t *testing.T) {
		early <- false
		task := w.call("charge", "{}")
		event[*api.CallAccepted](w, task)
		id := w.must(w.Task(w.ctx, task)).WaitingFor[0].Call
		assert.Contains(t, notify(id, "pending"), "ignored")
		assert.Contains(t, notify(id, "refused"), "finished")
		assert.Equal(t, "No money.", w.reaches(task, api.Failed).Error.Message)
		assert.Contains(t, notify(id, "refused"), "repeated")
		assert.Contains(t, notify(id, "paid"), "409")
	})
	t.Run("a webhook before the 202", func(t *testing.T) {
		early <- true
		assert.Equal(t, "paid", w.output(w.call("charge", "{}")))
	})
	t.Run("a webhook after an erasure", func(t *testing.T) {
		early <- false
		task := w.call("charge", "{}")
		event[*api.CallAccepted](w, task)
		id := w.must(w.Task(w.ctx, task)).WaitingFor[0].Call
		w.must(w.Erase(w.ctx, task))
		assert.Contains(t, notify(id, "paid"), "ignored", "its content must not be kept")
	})
	t.Run("a key that two calls have", func(t *testing.T) {
		first := w.call("order", `{"id":"o1"}`)
		event[*api.CallAccepted](w, first)
		assert.Contains(t, w.request(w.call("order", `{"id":"o1"}`)).Reason, "another call has the same key")
		body := `{"id": "o1"}`
		status, answer := w.post(w.API+"/v1/triggers/orders", body, "X-Hub-Signature-256", gitHubSignature(body))
		assert.Equal(t, http.StatusConflict, status, answer)
		assert.Equal(t, api.Running, w.must(w.Task(w.ctx, first)).Status)
	})
	t.Run("the URL before the 202", func(t *testing.T) {
		task := w.call("quick", "{}")
		assert.Equal(t, "No such account.", w.reaches(task, api.Failed).Error.Message)
		assert.EqualValues(t, "accepted", event[*api.AttemptEnded](w, task).Outcome)
	})
	t.Run("a poll", func(t *testing.T) {
		assert.Contains(t, w.output(w.call("ship", "{}")), `{"of":"call_`)
	})
	t.Run("no callback", func(t *testing.T) {
		assert.Regexp(t, `only accepted this.*\n\{"id":"call_\w+","notify":""\}`, w.output(w.submit("plain {}")))
	})
	t.Run("a command", func(t *testing.T) {
		kept := programs.WriteFile(t, "url", "")
		file := programs.WriteFile(t, "tools.yaml", `tools: [{name: job, failure_codes: [], callback: {}, command: [sh, -c, 'printenv CALLYARD_CALLBACK | tee `+kept+`']}]`)
		w.serving(1, w.spawn("worker", "--config", file, "--nats", w.NATS))
		task := w.call("job", "{}")
		assert.Contains(t, string(event[*api.CallAccepted](w, task).Response), "[secret]")
		w.post(strings.TrimSpace(string(contentOf(t, kept))), `{"result": "built"}`)
		assert.Equal(t, "built", w.output(task))
	})
}

func TestAWorkerWithABadExpressionIsRefused(t *testing.T) {
	w := start(t, allowAll, scripted.AsTold)
	code, output := w.finish("worker", "--config", w.toolFile("wire, callback: {key: reply.id}"), "--nats", w.NATS)
	assert.NotZero(t, code)
	assert.Regexp(t, "wire.*callback.key: .*there is no variable reply", output)
}

func TestLintPointsOutAnOperationThatMayOnlyAccept(t *testing.T) {
	w := start(t, allowAll, scripted.AsTold)
	operation := `{post: {operationId: %s, summary: %s, responses: {"202": {description: Taken}}}}`
	spec := programs.WriteFile(t, "spec.yaml", fmt.Sprintf(`{openapi: 3.0.0, servers: [{url: "%s"}], paths: {/wire: `+operation+`, /mail: `+operation+`}}`,
		w.backendURL, "wire", "Send money to a bank account", "mail", "Write a letter and post it"))
	urls := w.accepting("wire", nil)
	file := programs.WriteFile(t, "tools.yaml", "openapi: [{spec: "+spec+", overrides: {wire: {callback: {}}}}]")
	w.serving(2, w.spawn("worker", "--config", file, "--nats", w.NATS))

	_, findings := w.finish("callyard", "--server", w.API, "lint")
	assert.Contains(t, findings, `tool "mail" may answer 202`)
	assert.NotContains(t, findings, `tool "wire" may answer 202`)
	task := w.call("wire", "{}")
	w.post(receive(w, urls), `{"result": "sent"}`)
	assert.Equal(t, "sent", w.output(task))
}

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// asking is the call that gives an agent a message.
func asking(agent, input string) string {
	return agent + " " + string(jsonx.Must(map[string]string{"input": input}))
}

func TestAnAgentUnderAnotherSurvivesAKillAndIsNestedInTheTrace(t *testing.T) {
	w := newWorld(t, "agents: {a: {tools: [clerk]}, clerk: {description: Makes refunds., tools: [refund]}}", scripted.AsTold)
	spans := w.traced()
	w.boot()
	worker := w.worker("refund")
	task := w.submit(asking("clerk", `refund {"amount":5}`))
	request := w.request(task)
	w.eventually(func() bool { return len(spans.named("chat scripted")) == 2 && len(spans.named("POST /v1/tasks")) == 1 })
	w.Kill()
	w.boot()
	w.decide(request.ID, approve)
	assert.Equal(t, `results: results: {"amount":5}`, w.output(task))

	prompts := w.promptsOf(task)
	require.Len(t, prompts, 4)
	for i, prompt := range prompts {
		assert.Equal(t, string(w.asked()[i].Body), prompt.Body)
	}
	assert.NotContains(t, prompts[2].Body, `"clerk"`, "the agent has a transcript of its own")
	assert.NotContains(t, prompts[3].Body, `"name":"refund"`)
	worker.Stop()
	w.Stop()
	assert.Equal(t, `
POST /v1/tasks
  invoke_agent a completed
    chat scripted
    invoke_agent clerk succeeded
      chat scripted
      call refund succeeded
        wait approval approved
        queued
        send callyard.v1.call.refund
          execute_tool refund
        attempt succeeded
      chat scripted
    chat scripted`, spans.tree(spans.named("execute_tool refund")[0]))
}

func TestSearchFindsAToolByItsMeaning(t *testing.T) {
	w := newWorld(t, "", scripted.AsTold)
	var down atomic.Bool
	// The embedding model is a test double, for which a text is either about money or not.
	w.backend.HandleFunc("/embeddings", func(out http.ResponseWriter, r *http.Request) {
		var asked struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&asked) != nil || down.Load() {
			out.WriteHeader(http.StatusBadGateway)
			return
		}
		var data []map[string]any
		for i, input := range asked.Input {
			vector := []int{0, 1}
			if strings.Contains(input, "refund") || strings.Contains(input, "reimburse") {
				vector = []int{1, 0}
			}
			data = append(data, map[string]any{"index": i, "embedding": vector})
		}
		_ = json.NewEncoder(out).Encode(map[string]any{"data": data})
	})
	w.configure(fmt.Sprintf(`models: {default: {base_url: MODEL, model: scripted}}
embeddings: {base_url: %q, model: scripted}
agents: {a: {tools: [find_tools, "shop_*"]}}
policies: [{action: allow}]`, w.backendURL))
	w.boot()
	w.worker("shop_a", "shop_b", "shop_c", "shop_d", "shop_e", "shop_mail", "shop_refund", "admin_refund")

	task := w.submit(`find_tools {"query":"reimburse"}` + "\nshop_refund {}")
	output := w.output(task)
	assert.Regexp(t, `^results: \{"tools":\[\{"name":"shop_refund".* \| \{\}$`, output)
	assert.NotContains(t, output, "admin_refund")
	assert.NotContains(t, string(w.asked()[0].Body), `"name":"shop_`)
	for i, prompt := range w.promptsOf(task) {
		assert.Equal(t, string(w.asked()[i].Body), prompt.Body)
	}

	down.Store(true)
	assert.Contains(t, w.output(w.submit(`find_tools {"query":"mail"}`)), `[{"name":"shop_mail"`, "words alone are left")
}

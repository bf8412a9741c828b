package runner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestOnlyTheCheckedCallIsProposedAndEachPromptCanBeRebuilt(t *testing.T) {
	for setting, want := range map[string]string{
		"provider: llamacpp":                     `{"amount":15,"order":7}`,
		"provider: vllm, check_calls: true":      `{"amount":15,"order":7}`,
		"provider: llamacpp, check_calls: false": `{"order":7}`,
		"provider: compatible":                   `{"order":7}`,
	} {
		t.Run(setting, func(t *testing.T) {
			sent := make(chan string, 10)
			file := fmt.Sprintf("models: {default: {%s, base_url: SCRIPTED, model: scripted}}\n%s\nauth: {keys: [{name: root, key: root, roles: [admin]}]}", setting, oneAgent)
			r := testreplica.StartWithModels(t, file, func(request scripted.Request) scripted.Reply {
				sent <- string(request.Body)
				switch last := request.Last(); {
				case last.Role == "tool":
					return scripted.Reply{Text: "Done."}
				case strings.Contains(last.Content, "- amount:"):
					return scripted.Reply{Calls: []scripted.Call{{Name: "refund", Arguments: `{"order":7,"amount":15}`}}}
				}
				return scripted.Reply{Calls: []scripted.Call{{Name: "refund", Arguments: `{"order":7}`}}}
			})
			r.AddToolWith("refund", contracts.Read, `{"properties":{"order":{"type":"integer"},"amount":{"type":"number"}}}`)
			task := r.Ask("Refund 15 EUR of order 7")
			assert.Equal(t, "Done.", r.Output(task))

			var proposed []string
			var request int64
			for _, event := range testreplica.All(r, r.Events(r.Ctx, task)) {
				switch data := event.Data.(type) {
				case *api.CallProposed:
					proposed = append(proposed, string(data.Arguments))
				case *api.ModelRequest:
					request = event.Seq
				case *api.ModelReply:
					prompts := 1
					if data.Check != nil {
						prompts += len(data.Check.Requests)
					}
					for check := range prompts {
						body, err := r.CheckPrompt(r.Ctx, task, request, check)
						require.NoError(t, err)
						assert.JSONEq(t, <-sent, string(body))
					}
					_, err := r.CheckPrompt(r.Ctx, task, request, prompts)
					assert.ErrorIs(t, err, contracts.NotFound)
				}
			}
			assert.Equal(t, []string{want}, proposed)
			assert.Empty(t, sent, "each request is in the record")
		})
	}
}

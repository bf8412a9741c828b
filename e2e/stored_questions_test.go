package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/process"
	"callyard.dev/callyard/internal/testbed/programs"
)

// askingWorker serves the tool sign, whose server asks for a visit and then gives back its state and the answer.
func (w *world) askingWorker() *process.Process {
	server := mcp.NewServer(&mcp.Implementation{Name: "contracts"}, nil)
	server.AddTool(&mcp.Tool{Name: "sign", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if answer, given := call.Params.InputResponses["visit"].(*mcp.ElicitResult); given {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: call.Params.RequestState + ": " + answer.Action}}}, nil
			}
			visit := &mcp.ElicitParams{Mode: "url", Message: "Sign it.", URL: "https://sign.example/7"}
			return &mcp.CallToolResult{RequestState: "contract 7", InputRequests: mcp.InputRequestMap{"visit": visit}}, nil
		})
	url := w.serve(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	file := programs.WriteFile(w.t, "tools.yaml", fmt.Sprintf("mcp: [{url: '%s', questions: true, failure_codes: []}]", url))
	return w.serving(1, w.spawn("worker", "--config", file, "--nats", w.NATS))
}

var statesOfQuestions = []storedState{{
	name: "a tool's question",
	leave: func(w *world) string {
		defer w.askingWorker().Stop()
		return w.waitingAfter("sign {}")
	},
	finish: func(w *world, task string) {
		defer w.askingWorker().Stop()
		// If the release is older than a day, the question has expired, and the call goes on all the same.
		_, _ = w.Decide(w.ctx, event[*api.RequestOpened](w, task).Request, api.Decision{Answer: "done"})
		want := map[api.RequestStatus]string{api.Answered: "accept", api.Expired: "cancel"}[event[*api.RequestClosed](w, task).Status]
		assert.Contains(w.t, w.output(task), "contract 7: "+want)
	},
}}

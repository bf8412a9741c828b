package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/oauthmcp"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func TestAWorkerLogsInToAnMCPServerAndPassesOnItsProgress(t *testing.T) {
	w := start(t, allowAll, scripted.AsTold)
	server, release := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil), make(chan struct{})
	server.AddTool(&mcp.Tool{Name: "export", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			err := call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: call.Params.GetProgressToken(), Progress: 1, Total: 4})
			select {
			case <-release:
			case <-ctx.Done():
			}
			said := call.Extra.Header.Get(oauthmcp.UserHeader) + " with " + call.Extra.Header.Get("Authorization")
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: said}}}, err
		})
	double := oauthmcp.Start(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	file := programs.WriteFile(t, "tools.yaml", fmt.Sprintf("mcp: [{url: '%s', failure_codes: [], oauth: {token_file: tokens.json}}]", double.URL))

	worker := w.spawn("worker", "--config", file, "--nats", w.NATS)
	w.logged(worker, "nobody has signed in")
	login := w.spawn("worker", "login", "--config", file)
	fmt.Fprint(oauthmcp.Browser(t), w.logged(login, `(http\S+)\n`))
	require.Zero(t, login.Wait())
	w.serving(1, worker)

	// The first attempt meets a token that has ended early, and the write still runs.
	double.Expire()
	task := w.call("export", `{}`)
	w.eventually(func() bool { return len(events[*api.CallProgress](w, task)) > 0 })
	assert.Equal(t, "1 of 4", event[*api.CallProgress](w, task).Text)
	close(release)
	assert.Equal(t, "dana with Bearer [secret]", w.output(task))
	assert.Equal(t, 1, double.Count("refresh_token"))
}

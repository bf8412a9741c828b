package mcptool

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
)

func TestAServersProgressIsTheCalls(t *testing.T) {
	eachDialect(t, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		said := mcp.ProgressNotificationParams{ProgressToken: call.Params.GetProgressToken()}
		_ = json.Unmarshal(call.Params.Arguments, &said)
		return &mcp.CallToolResult{}, call.Session.NotifyProgress(ctx, &said)
	}, func(t *testing.T, handler http.Handler) {
		r := start(t, Config{URL: listen(t, handler).URL, Headers: map[string]string{"X-Key": "hunter2"}})
		for said, want := range map[string]string{
			`{"progress":3,"total":2500000,"message":"Page"}`: "Page (3 of 2500000)",
			`{"progress":0.25,"total":1}`:                     "0.25 of 1",
			`{"progress":3}`:                                  "3 so far",
			`{"progress":3,"message":"Using hunter2"}`:        "Using [secret]",
			`{"progress":3,"progressToken":"another call's"}`: "",
			`{"progress":3,"progressToken":7}`:                "",
		} {
			_, progress := r.callAs("", "t", said)
			assert.Equal(t, want, progress)
		}
	})
}

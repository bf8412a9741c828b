package tenancy_test

import (
	"encoding/json"
	"net/http"
	"strings"
)

// stateless is rpc in the newest revision of MCP, from a client that takes forms and tasks.
func stateless(method, members string) string {
	return rpc(method, `{`+members+`,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",
		"io.modelcontextprotocol/clientCapabilities":{"elicitation":{},"extensions":{"io.modelcontextprotocol/tasks":{}}}}}`)
}

const (
	acmesTask = `"taskId":"$HANDLE"`
	reply     = `{"action":"accept","content":{"answer":"Because"}}`
	replies   = `"inputResponses":{"$QUESTION":` + reply + `}`
)

// dialogsAndTasks come after the probe that answers $QUESTION, since acme's own tasks/result would wait for that.
var dialogsAndTasks = append(send("/mcp",
	rpc("tools/call", `{"name":"asking","task":{}}`), rpc("tasks/list", `{}`),
	rpc("tasks/get", `{`+acmesTask+`}`), rpc("tasks/result", `{`+acmesTask+`}`), rpc("tasks/cancel", `{`+acmesTask+`}`),
	stateless("tools/call", `"name":"asking","requestState":"$STATE",`+replies),
	stateless("tasks/get", acmesTask), stateless("tasks/update", acmesTask+","+replies), stateless("tasks/cancel", acmesTask),
), probe{target: "/mcp", body: `{"jsonrpc":"2.0","id":"$HANDLE.$QUESTION.x","result":` + reply + `}`, unseen: true})

// addMCPHeaders adds those that the body's revision wants.
func addMCPHeaders(header http.Header, body string) {
	var message struct {
		Method string
		Params struct{ Name string }
	}
	_ = json.Unmarshal([]byte(body), &message)
	header.Add("Accept", "text/event-stream")
	header.Set("Mcp-Protocol-Version", "2025-11-25")
	if strings.Contains(body, "2026-07-28") {
		header.Set("Mcp-Protocol-Version", "2026-07-28")
		header.Set("Mcp-Method", message.Method)
		header.Set("Mcp-Name", message.Params.Name)
	}
}

package mcpapi_test

import (
	"bufio"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

type object = map[string]any

const (
	earlier, newest = "2025-11-25", "2026-07-28"
	extension       = "io.modelcontextprotocol/tasks"
)

var (
	takesForms = object{"elicitation": object{}}
	takesTasks = object{"elicitation": object{}, "extensions": object{extension: object{}}}

	yes, no = object{"action": "accept", "content": object{"confirm": true}}, object{"action": "decline"}
	closed  = object{"action": "cancel"}
)

func answering(answer string) object {
	return object{"action": "accept", "content": object{"answer": answer}}
}

func startWithPeople(t *testing.T) *testreplica.Replica {
	r := testreplica.Start(t, `policies: [{tools: [pay], action: allow, confirm: true}, {tools: [both], action: require_approval, confirm: true},
  {tools: [refund], action: require_approval}, {tools: [wipe], action: deny}, {action: allow}]
playbooks:
  - name: order
    description: d
    steps: [{id: colour, ask: {question: "Which colour?", choices: [red, blue]}}, {id: size, ask: {question: "Which size?"}}]
    output: "{{ steps.colour }} {{ steps.size }}"
agents: {a: {}}
auth: {keys: [{name: root, key: root, roles: [admin]}, {name: other, key: other, roles: [admin]}]}`, scripted.AsTold)
	for _, tool := range []string{"pay", "both", "refund", "wipe", "mail"} {
		r.AddTool(tool, contracts.Write)
	}
	return r
}

// wire is a test double for a client, which can send what no SDK would.
type wire struct {
	*testreplica.Replica
	route, key, revision, session string
	capabilities                  object
}

func dial(r *testreplica.Replica, revision string, capabilities object) wire {
	w := wire{Replica: r, route: "POST /mcp", key: "root", revision: revision, capabilities: capabilities}
	if revision != newest {
		w.session = w.begin("initialize", object{"protocolVersion": revision, "capabilities": capabilities}).Header.Get("Mcp-Session-Id")
	}
	return w
}

func (w wire) as(key string) wire {
	w.key = key
	return w
}

type elicitation struct {
	Message, URL    string
	RequestedSchema json.RawMessage
	Meta            object `json:"_meta"`
}

type result struct {
	ResultType, RequestState, TaskID, Status, StatusMessage string
	InputRequests                                           map[string]struct{ Params elicitation }
	Content                                                 []struct{ Text string }
	StructuredContent                                       struct{ Handle string }
	IsError                                                 bool
	Task, Result                                            *result
	Tasks                                                   []result
	Meta                                                    struct {
		Task string `json:"dev.callyard/task"`
	} `json:"_meta"`
}

// asked returns the one request of a result, and its elicitation.
func (r result) asked() (string, elicitation) {
	for id, request := range r.InputRequests {
		return id, request.Params
	}
	return "", elicitation{}
}

type message struct {
	ID     any
	Method string
	Params elicitation
	Result result
	Error  struct {
		Code    int
		Message string
	}
}

type stream struct {
	*http.Response
	t     *testing.T
	lines *bufio.Reader
}

func (w wire) post(body object, headers ...string) stream {
	body["jsonrpc"] = "2.0"
	response := w.Open(w.route, string(jsonx.Must(body)), append(headers,
		"Accept", accept, "Authorization", "Bearer "+w.key, "Mcp-Protocol-Version", w.revision, "Mcp-Session-Id", w.session)...)
	w.T.Cleanup(func() { _ = response.Body.Close() })
	return stream{response, w.T, bufio.NewReader(response.Body)}
}

var lastID atomic.Int64

func (w wire) begin(method string, params object) stream {
	if params = maps.Clone(params); w.revision == newest {
		meta := object{"io.modelcontextprotocol/protocolVersion": newest, "io.modelcontextprotocol/clientCapabilities": w.capabilities}
		given, _ := params["_meta"].(object)
		maps.Copy(meta, given)
		params["_meta"] = meta
	}
	name, _ := params["name"].(string)
	return w.post(object{"id": lastID.Add(1), "method": method, "params": params}, "Mcp-Method", method, "Mcp-Name", name)
}

func (s stream) next() (m message) {
	s.t.Helper()
	for {
		line, err := s.lines.ReadString('\n')
		if line = strings.TrimPrefix(line, "data: "); strings.HasPrefix(line, "{") {
			require.NoError(s.t, json.Unmarshal([]byte(line), &m))
			return m
		}
		require.NoError(s.t, err, line)
	}
}

func (w wire) do(method string, params object) result {
	w.T.Helper()
	got := w.begin(method, params).next()
	require.Empty(w.T, got.Error)
	require.Empty(w.T, got.Method)
	return got.Result
}

func (w wire) call(tool string) result { return w.do("tools/call", object{"name": tool}) }

func (w wire) reply(to any, with object) int {
	return w.post(object{"id": to, "result": with}).StatusCode
}

// retry is the next round of a call.
func (w wire) retry(tool string, last result, with object) result {
	request, _ := last.asked()
	return w.do("tools/call", object{"name": tool, "requestState": last.RequestState, "inputResponses": object{request: with}})
}

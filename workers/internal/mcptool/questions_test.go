package mcptool

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/workers/internal/engine"
)

func TestAQuestionIsGivenOnlyToTheCallThatItIsCertainToBeFor(t *testing.T) {
	var open openCalls
	type name struct{}
	begin := func(who string) (*exchange, func()) {
		e := &exchange{call: true}
		e.sent.Store(true)
		return e, open.add(context.WithValue(t.Context(), name{}, who), e)
	}
	askedOn := func(stream *exchange) any {
		open.hear(&jsonrpc.Request{}, stream)
		if call := open.take(jsonrpc.ID{}).call; call != nil {
			return call.Value(name{})
		}
		return nil
	}
	shared := &exchange{}

	assert.Nil(t, askedOn(shared))
	ann, annIsDone := begin("ann")
	assert.Equal(t, "ann", askedOn(shared))
	ben, benIsDone := begin("ben")
	assert.Nil(t, askedOn(shared))
	assert.Equal(t, "ben", askedOn(ben))

	ann.answer = &jsonrpc.Response{}
	annIsDone()
	assert.Equal(t, "ben", askedOn(shared))
	assert.Nil(t, askedOn(ann))

	benIsDone()
	cara, caraIsDone := begin("cara")
	defer caraIsDone()
	assert.Nil(t, askedOn(shared), "the server may still run the call that got no answer")
	assert.Equal(t, "cara", askedOn(cara))
}

// scriptedRounds serves one tool, which gives the answers in turn. sent lists the state and the answers of each request.
func scriptedRounds(t *testing.T, effect contracts.Effect, answers ...any) (_ engine.Tool, sent func() string) {
	var mu sync.Mutex
	var requests []string
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	server.AddTool(&mcp.Tool{Name: "book", InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: effect == contracts.Read}},
		func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			mu.Lock()
			defer mu.Unlock()
			said := call.Params.RequestState
			for _, response := range call.Params.InputResponses {
				said += " " + response.(*mcp.ElicitResult).Action
			}
			requests = append(requests, "("+said+")")
			switch next := answers[min(len(requests), len(answers))-1].(type) {
			case error:
				return nil, next
			case string:
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: next}}}, nil
			default:
				return new(next.(mcp.CallToolResult)), nil
			}
		})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(web.Close)
	return start(t, Config{URL: web.URL, Trusted: true, Questions: new(true)}).tools["book"], func() string {
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(requests, " ")
	}
}

func asks(state, message string) mcp.CallToolResult {
	return mcp.CallToolResult{RequestState: state, InputRequests: mcp.InputRequestMap{"q": &mcp.ElicitParams{Message: message}}}
}

func TestACallGoesOnFromItsAnswers(t *testing.T) {
	stale := &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "expired"}
	visit := mcp.URLElicitationRequiredError([]*mcp.ElicitParams{{Mode: "url", Message: "Sign.", URL: "https://sign.example", ElicitationID: "1"}})
	script := mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": &mcp.ElicitParams{Mode: "url", Message: "Go.", URL: "javascript:go()"}}}
	for name, c := range map[string]struct {
		effect contracts.Effect
		// user is what becomes of each question, or "" if nobody may be asked.
		user          contracts.AnswerAction
		server        []any
		sent, outcome string
		asked         int
	}{
		"two rounds of questions":     {contracts.Write, "accept", []any{asks("a", "Sure?"), asks("b", "Really?"), "done"}, "() (a accept) (b accept)", "succeeded", 2},
		"only a state":                {contracts.Write, "accept", []any{mcp.CallToolResult{RequestState: "a"}, "done"}, "() (a)", "succeeded", 0},
		"nobody to ask":               {contracts.Write, "", []any{asks("a", "Sure?"), "done"}, "() (a cancel)", "succeeded", 0},
		"it insists after a no":       {contracts.Write, "decline", []any{asks("a", "Sure?")}, "() (a decline)", "failed", 1},
		"a write never begins anew":   {contracts.Write, "accept", []any{asks("a", "Sure?"), stale}, "() (a accept)", "failed", 1},
		"a read keeps its answers":    {contracts.Read, "accept", []any{asks("a", "Sure?"), stale, asks("b", "Sure?"), "done"}, "() (a accept) () (b accept)", "succeeded", 1},
		"but not for other questions": {contracts.Read, "accept", []any{asks("a", "Pay 5?"), stale, asks("b", "Pay 50?"), "done"}, "() (a accept) () (b accept)", "succeeded", 2},
		"a page to visit first":       {contracts.Write, "accept", []any{visit, "done"}, "() ()", "succeeded", 1},
		"a page that is not visited":  {contracts.Write, "decline", []any{visit, "done"}, "()", "failed", 1},
		"a link that is a script":     {contracts.Write, "accept", []any{script}, "()", "failed", 0},
	} {
		t.Run(name, func(t *testing.T) {
			tool, sent := scriptedRounds(t, c.effect, c.server...)
			var started contracts.Started
			if c.user != "" {
				started.AskFor = 1
			}
			for attempt := 1; ; attempt++ {
				finish := tool.Attempt(engine.WithQuestions(t.Context(), started), engine.Call{Attempt: attempt}, []byte(`{}`), waitLimit)
				if finish.Questions == nil {
					assert.Equal(t, fmt.Sprint(c.sent, c.outcome, c.asked), fmt.Sprint(sent(), string(finish.Outcome), attempt-1), string(jsonx.Must(finish)))
					return
				}
				require.Less(t, attempt, 5)
				started.State, started.Answers = finish.State, []contracts.Answer{{Action: c.user}}
			}
		})
	}
}

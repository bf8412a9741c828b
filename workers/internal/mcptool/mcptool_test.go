package mcptool

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/outside"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/workers/internal/engine"
)

const (
	parent    = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	large     = "9007199254740993"
	waitLimit = time.Minute
)

func TestMain(m *testing.M) {
	if tools := os.Getenv("FAKE_MCP_TOOLS"); tools != "" {
		fakeServer(tools)
		return
	}
	os.Exit(m.Run())
}

// fakeServer is an older server on stdio. It lists the tools in a file, two a page, and a call does what its arguments say.
func fakeServer(file string) {
	var tools []json.RawMessage
	content, _ := os.ReadFile(file)
	_ = json.Unmarshal(content, &tools)
	fmt.Println("a banner that is no message")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Cursor    string
				Arguments struct{ Do, Answer string }
			}
		}
		_ = json.Unmarshal(lines.Bytes(), &request)
		answer := request.Params.Arguments.Answer
		switch request.Method + request.Params.Arguments.Do {
		case "server/discover", "tools/calldie":
			os.Exit(1)
		case "initialize":
			answer = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"fake","version":"1"}}`
		case "tools/list":
			from, _ := strconv.Atoi(request.Params.Cursor)
			p := page{Tools: tools[from:min(from+2, len(tools))]}
			if from+2 < len(tools) {
				p.NextCursor = strconv.Itoa(from + 2)
			}
			answer = `"result":` + string(jsonx.Must(p))
		case "tools/callhang":
			time.Sleep(time.Hour)
		case "tools/callpid":
			answer = fmt.Sprintf(`"result":{"structuredContent":%d}`, os.Getpid())
		case "tools/callecho":
			answer = fmt.Sprintf(`"result":{"structuredContent":%s}`, lines.Bytes())
		}
		if request.ID != nil {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, answer)
		}
	}
}

func fakeServerWith(t *testing.T, tools string) Config {
	file := t.TempDir() + "/tools.json"
	require.NoError(t, os.WriteFile(file, []byte(tools), 0o600))
	self, err := os.Executable()
	require.NoError(t, err)
	var c Config
	c.Command, c.Env = []string{self}, map[string]string{"FAKE_MCP_TOOLS": file, "API_KEY": "hunter2"}
	return c
}

// harness runs a source as a worker would.
type harness struct {
	t      *testing.T
	lists  chan []engine.Tool
	tools  map[string]engine.Tool
	stop   func()
	server *server
}

func start(t *testing.T, c Config) *harness { return startWith(t, c, nil) }

func startWith(t *testing.T, c Config, failureCodes []string) *harness {
	return startIn(t.Context(), t, c, failureCodes)
}

func startIn(ctx context.Context, t *testing.T, c Config, failureCodes []string) *harness {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	r := &harness{t: t, lists: make(chan []engine.Tool, 100), stop: func() { cancel(); <-done }}
	t.Cleanup(r.stop)
	r.server = c.newServer(func(offered []contracts.Tool) map[string]Tool {
		all := map[string]Tool{}
		for _, tool := range offered {
			all[tool.Name] = Tool{Tool: tool, FailureCodes: failureCodes}
		}
		return all
	})
	r.server.update = func(tools []engine.Tool, err error) {
		if err != nil {
			t.Log(err)
			return
		}
		r.lists <- tools
	}
	go func() {
		defer close(done)
		r.server.run(ctx)
	}()
	r.awaitList()
	return r
}

func (r *harness) awaitList() {
	r.tools = map[string]engine.Tool{}
	select {
	case list := <-r.lists:
		for _, tool := range list {
			definition, _ := tool.Definition()
			r.tools[definition.Name] = tool
		}
	case <-time.After(waitLimit):
		r.t.Fatal("no list came")
	}
}

func (r *harness) attempt(ctx context.Context, arguments string, timeout time.Duration) contracts.Finish {
	return r.tools["t"].Attempt(tracing.Resume(ctx, parent), engine.Call{ID: "c1", Attempt: 1, Task: "t1", User: "Zoë"}, json.RawMessage(arguments), timeout)
}

// call tries again after an attempt without effect, as the orchestrator does.
func (r *harness) call(arguments string) (finish contracts.Finish) {
	for began := time.Now(); time.Since(began) < waitLimit; {
		if finish = r.attempt(r.t.Context(), arguments, waitLimit); finish.Outcome != contracts.NoEffect {
			break
		}
	}
	return finish
}

func TestEveryToolOfRealServersRegisters(t *testing.T) {
	for _, name := range []string{"everything", "fetch", "filesystem", "github"} {
		content, err := os.ReadFile(outside.Path(t, "mcp/"+name+".json"))
		require.NoError(t, err)
		var listed []any
		require.NoError(t, json.Unmarshal(content, &listed))
		assert.Equal(t, len(listed), len(start(t, fakeServerWith(t, string(content))).tools), name)
		t.Log(name, len(listed))
	}
}

func TestListsAreExactAndSkipOnlyWhatIsBroken(t *testing.T) {
	c := fakeServerWith(t, `[null, {"name":7}, {"name":"list","inputSchema":{"type":"array"}},
		{"name":"a.b/c","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object","properties":{"n":{"maximum":`+large+`}}}},
		{"name":"put","annotations":{"idempotentHint":true}}, {"name":"put"}, {"name":"t","description":"uses hunter2"}]`)
	for trusted, want := range map[bool]string{false: "write write write", true: "read idempotent write"} {
		c.Trusted = trusted
		r := start(t, c)
		require.Len(t, r.tools, 3)
		read, _ := r.tools["a.b/c"].Definition()
		put, _ := r.tools["put"].Definition()
		plain, _ := r.tools["t"].Definition()
		assert.Equal(t, want, fmt.Sprintf("%s %s %s", read.Effect, put.Effect, plain.Effect))
		assert.Contains(t, string(read.Parameters), large)
		assert.Equal(t, "uses [secret]", plain.Description)
	}
}

func TestAnswers(t *testing.T) {
	r := start(t, fakeServerWith(t, `[{"name":"t"}]`))
	for answer, want := range map[string]string{
		`"result":{"content":[{"type":"text","text":"a"},{"type":"text","text":"hunter2"}]}`:                                  `succeeded "a\n[secret]"`,
		`"result":{"content":[{"type":"text","text":"a"}],"structuredContent":{"n":` + large + `}}`:                           `succeeded {"_text":"a","n":` + large + `}`,
		`"result":{"content":[{"type":"resource","resource":{"uri":"a:b","text":"c"}},{"type":"resource_link","uri":"d:e"}]}`: `succeeded "[resource a:b]\nc\n[resource_link d:e]"`,
		`"result":{"content":[{"type":"hologram"}]}`:                                                                          `succeeded {"type":"hologram"}`,
		`"result":{"content":[]}`: `succeeded ""`,
		`"result":{"isError":true,"content":[{"type":"text","text":"bad key hunter2"}]}`: `failed bad key [secret]`,
		`"result":{"resultType":"input_required","requestState":"s"}`:                    `unknown The MCP server wants more input`,
		`"result":{"content":7}`:                                 `unknown The MCP server's result is malformed`,
		`"error":{"code":-32602,"message":"no such","data":[7]}`: "failed The MCP server refused the call: no such\n[7]",
		`"error":{"code":-32603,"message":"hunter2 !"}`:          `unknown The MCP server got the call and gave no result: [secret] !`,
	} {
		finish := r.call(string(jsonx.Must(map[string]string{"answer": answer})))
		got := fmt.Sprintf("%s %s", finish.Outcome, finish.Result)
		if finish.Error != nil {
			got += finish.Error.Message
		}
		assert.True(t, strings.HasPrefix(got, want), "%s gave %s", answer, got)
	}
	echo := string(r.call(`{"do":"echo","n":` + large + `}`).Result)
	for _, want := range []string{large, `"callyard.dev/call":"c1"`, `"callyard.dev/user":"Zoë"`, parent} {
		assert.Contains(t, echo, want)
	}
}

func TestAServerThatDiesOrHangsIsReplaced(t *testing.T) {
	r := start(t, fakeServerWith(t, `[{"name":"t"}]`))
	pid := func() int {
		pid, err := strconv.Atoi(string(r.call(`{"do":"pid"}`).Result))
		require.NoError(t, err)
		return pid
	}
	pids := []int{pid()}
	assert.Equal(t, contracts.Unknown, r.call(`{"do":"die"}`).Outcome)
	pids = append(pids, pid())
	hung := r.attempt(t.Context(), `{"do":"hang"}`, 500*time.Millisecond)
	assert.Equal(t, contracts.Unknown, hung.Outcome)
	assert.Equal(t, contracts.Timeout, hung.Error.Code)
	pids = append(pids, pid())
	r.stop()
	for _, pid := range pids {
		assert.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
	}
}

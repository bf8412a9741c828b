package mcpapi

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/httpkit"
)

const (
	statusTool = "callyard_status"
	answerTool = "callyard_answer"
	// pageSize is large because some clients read the first page only.
	pageSize = 1000
)

const handleProperty = `"handle":{"type":"string","description":"The handle that the call returned."}`

// ownTools follow up on a call that returned a handle.
var ownTools = map[string]schema.Tool{
	statusTool: ownTool(statusTool, contracts.Read, "Get the result of a call that returned a handle, or learn what it still waits for.",
		`{`+handleProperty+`},"required":["handle"]`),
	answerTool: ownTool(answerTool, contracts.Write, "Pass on the user's answer to the question that a call waits for. Ask the user first.",
		`{`+handleProperty+`,"request":{"type":"string","description":"The request that holds the question."},
		"answer":{"type":"string","minLength":1,"description":"What the user answered."}},"required":["handle","request","answer"]`),
}

func ownTool(name string, effect contracts.Effect, description, properties string) schema.Tool {
	tool, err := schema.NewTool(contracts.Tool{Name: name, Effect: effect, Description: description,
		Parameters: json.RawMessage(`{"type":"object","properties":` + properties + `,"additionalProperties":false}`)})
	if err != nil {
		panic(err)
	}
	return tool
}

func (h *httpRequest) list(ctx context.Context, params *mcp.ListToolsParams) (mcp.Result, error) {
	callable, err := h.Query.Callable(ctx, h.Caller.Principal)
	if err != nil {
		return nil, rpcError(jsonrpc.CodeInternalError, httpkit.Refusal(ctx, err))
	}
	page, last := &mcp.ListToolsResult{Tools: []*mcp.Tool{}, Cacheable: mcp.Cacheable{CacheScope: "private"}}, ""
	if params != nil && params.Cursor != "" {
		last = params.Cursor
	} else {
		page.Tools = append(page.Tools, describe(ownTools[statusTool], statusTool), describe(ownTools[answerTool], answerTool))
	}
	for _, tool := range callable {
		if len(page.Tools) == pageSize {
			page.NextCursor = last
			break
		}
		if tool.Name > last {
			page.Tools, last = append(page.Tools, describe(tool, alias(tool.Name))), tool.Name
		}
	}
	if h.client.mayAskForTasks() {
		return offeringTasks(page), nil
	}
	return page, nil
}

// toolsWithTasks is a page whose tools say that they may be called as tasks, for which the SDK has no field.
type toolsWithTasks struct {
	*mcp.ListToolsResult
	Tools []toolWithTasks `json:"tools"`
}

type toolWithTasks struct {
	*mcp.Tool
	Execution map[string]string `json:"execution,omitempty"`
}

func offeringTasks(page *mcp.ListToolsResult) mcp.Result {
	tools := make([]toolWithTasks, len(page.Tools))
	for i, tool := range page.Tools {
		tools[i].Tool = tool
		if _, own := ownTools[tool.Name]; !own {
			tools[i].Execution = map[string]string{"taskSupport": "optional"}
		}
	}
	return &toolsWithTasks{page, tools}
}

func describe(tool schema.Tool, name string) *mcp.Tool {
	reads := tool.Effect == contracts.Read
	described := &mcp.Tool{Name: name, Description: tool.Description, InputSchema: inputSchema(tool.Schema), Annotations: &mcp.ToolAnnotations{
		ReadOnlyHint: reads, DestructiveHint: new(!reads), IdempotentHint: tool.Effect != contracts.Write,
	}}
	if name != tool.Name {
		described.Title = tool.Name
	}
	return described
}

var (
	unfitForNames = regexp.MustCompile(`[^a-zA-Z0-9_.-]+`)
	aliasEnding   = regexp.MustCompile(`_[0-9a-f]{8}$`)
)

// alias is the name itself if MCP allows that and it is free. It does not depend on which other tools there are.
func alias(name string) string {
	if _, taken := ownTools[name]; !taken && !unfitForNames.MatchString(name) {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s_%x", text.Head(unfitForNames.ReplaceAllString(name, "_"), 54), digest[:4])
}

// toolNamed undoes alias.
func (h *httpRequest) toolNamed(ctx context.Context, name string) (string, error) {
	if !aliasEnding.MatchString(name) {
		return name, nil
	}
	callable, err := h.Query.Callable(ctx, h.Caller.Principal)
	for _, tool := range callable {
		if alias(tool.Name) == name {
			return tool.Name, nil
		}
	}
	return name, err
}

// headerKeyword asks a client to copy an argument into a header. It is meant for the server that a tool came from, and
// clients drop a tool that uses it wrongly.
const headerKeyword = "x-mcp-header"

// inputSchema has a root that is a plain object, whose properties are objects too: one that has not fails a client's whole list.
func inputSchema(parameters *schema.Schema) json.RawMessage {
	written := parameters.In(schema.Full)
	var root map[string]any
	_ = jsonx.Unmarshal(written, &root) // this dialect is always an object
	changed := bytes.Contains(written, []byte(headerKeyword))
	dropHeaders(root)
	properties, _ := root["properties"].(map[string]any)
	for name, property := range properties {
		if allowed, isBoolean := property.(bool); isBoolean {
			if properties[name], changed = map[string]any{}, true; !allowed {
				properties[name] = map[string]any{"not": map[string]any{}}
			}
		}
	}
	if changed {
		return jsonx.Must(root)
	}
	return written // in the order of its author
}

func dropHeaders(node any) {
	switch node := node.(type) {
	case map[string]any:
		if _, isProperty := node[headerKeyword].(map[string]any); !isProperty {
			delete(node, headerKeyword)
		}
		for _, member := range node {
			dropHeaders(member)
		}
	case []any:
		for _, item := range node {
			dropHeaders(item)
		}
	}
}

package mcpapi

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
)

// pending is the result of a call that has not ended.
type pending struct {
	Status     api.Status `json:"status"`
	Handle     string     `json:"handle"`
	Note       string     `json:"note"`
	WaitingFor []wait     `json:"waiting_for"`
}

type wait struct {
	Kind    api.WaitKind `json:"kind"`
	Summary string       `json:"summary"`
	Choices []string     `json:"choices,omitempty"`
	Request string       `json:"request,omitempty"`
	URL     string       `json:"url,omitempty"`
}

const cancelledMessage = "A person cancelled the call. If it had begun, it may have taken effect."

func metaOf(task string) mcp.Meta { return mcp.Meta{"dev.callyard/task": task} }

// wholeResultOf is the result of a call that has ended, with its files.
func (h *httpRequest) wholeResultOf(ctx context.Context, task api.Task) *mcp.CallToolResult {
	result := h.resultOf(task, nil)
	result.Content = append(result.Content, h.fileContent(ctx, task.Files)...)
	return result
}

func (h *httpRequest) resultOf(task api.Task, open []api.Request) (result *mcp.CallToolResult) {
	switch task.Status {
	case api.Completed:
		result = success(task.Output)
	case api.Failed:
		result = failure(task.Error)
	case api.Cancelled:
		result = failure(contracts.Errorf(contracts.Cancelled, cancelledMessage))
	default:
		result = success(jsonx.Must(h.pendingOf(task, open)))
	}
	result.Meta = metaOf(task.ID)
	return result
}

func (h *httpRequest) pendingOf(task api.Task, open []api.Request) pending {
	p := pending{Status: task.Status, Handle: task.ID, WaitingFor: []wait{},
		Note: fmt.Sprintf("The call has NOT finished. Do not repeat it: get its result later from %s, with this handle.", statusTool)}
	for _, w := range task.WaitingFor {
		if w.Request == "" {
			p.WaitingFor = append(p.WaitingFor, wait{Kind: w.Kind, Summary: w.Summary})
		}
	}
	for _, r := range open {
		p.WaitingFor = append(p.WaitingFor, wait{api.WaitKind(r.Kind), r.Summary, r.Choices, r.ID, h.linkOf(r)})
		if modelMayAnswer(r) && !strings.Contains(p.Note, answerTool) {
			p.Note += fmt.Sprintf(" Put the question to the user, and pass the answer to %s.", answerTool)
		}
	}
	return p
}

// linkOf is where a person deals with a request.
func (h *httpRequest) linkOf(r api.Request) string { return cmp.Or(r.Link, h.Links.Request(r.ID)) }

// success passes the value's own bytes on, so that large integers stay exact. An object that is
// small and shallow enough for any client's parser is structured content too.
func success(value api.Value) *mcp.CallToolResult {
	result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: api.Text(value)}}}
	if len(value) > 0 && schema.CheckObject(value) == nil {
		result.StructuredContent = value
	}
	return result
}

func failure(cause *contracts.Error) *mcp.CallToolResult {
	result := success(jsonx.Must(map[string]any{"error": cause}))
	result.IsError = true
	return result
}

package mcpapi

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/internal/jsonx"
)

// In the extension, the server chooses when a call becomes a task, and tasks/get brings both the elicitations and the result.

type extensionTask struct {
	acknowledgement
	taskState
	// TTL is null: a task is kept for as long as the record keeps it.
	TTL           *int64                     `json:"ttlMs"`
	PollInterval  int64                      `json:"pollIntervalMs"`
	InputRequests mcp.InputRequestMap        `json:"inputRequests,omitempty"`
	Result        map[string]json.RawMessage `json:"result,omitempty"`
}

type acknowledgement struct {
	mcp.ResultBase
	ResultType string `json:"resultType"`
}

func (h *httpRequest) newExtensionTask(now snapshot) *extensionTask {
	return &extensionTask{
		acknowledgement: acknowledgement{mcp.ResultBase{Meta: metaOf(now.ID)}, "task"}, taskState: h.stateOf(now), PollInterval: pollMillis(now.Task),
	}
}

// getExtensionTask never says failed, which the extension keeps for errors of the protocol.
func (h *httpRequest) getExtensionTask(ctx context.Context, request *taskRequest) (mcp.Result, error) {
	now, err := h.lookUp(ctx, request.Params.TaskID)
	if err != nil {
		return nil, err
	}
	task := h.newExtensionTask(now)
	task.ResultType = "complete"
	if task.Status == completed {
		_ = json.Unmarshal(jsonx.Must(h.wholeResultOf(ctx, now.Task)), &task.Result)
		task.Result["resultType"] = jsonx.Must("complete") // the SDK sets it only on a result that it sends itself
	}
	if now.Status.Ended() {
		return task, h.tellEnd(ctx, now)
	}
	task.InputRequests = h.elicitations(now.open)
	for request := range task.InputRequests {
		if answered, err := h.Rejoin.HasMark(ctx, now.ID, leftOpenMark+request); err != nil {
			return nil, err
		} else if answered {
			delete(task.InputRequests, request)
		}
	}
	if len(task.InputRequests) > 0 {
		task.Status = inputRequired
	}
	return task, nil
}

func (h *httpRequest) updateExtensionTask(ctx context.Context, request *taskRequest) (mcp.Result, error) {
	err := h.Rejoin.CheckHandle(ctx, h.Caller, request.Params.TaskID)
	if err == nil {
		_, err = h.takeReplies(ctx, request.Params.TaskID)
	}
	return &acknowledgement{ResultType: "complete"}, err
}

func (h *httpRequest) cancelExtensionTask(ctx context.Context, request *taskRequest) (mcp.Result, error) {
	_, _, err := h.cancel(ctx, request.Params.TaskID)
	return &acknowledgement{ResultType: "complete"}, err
}

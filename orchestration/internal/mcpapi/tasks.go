package mcpapi

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/httpkit"
)

// An MCP task is a view of the call's own task, and its id is the handle. This file has what both forms of tasks share.

const (
	working       = "working"
	inputRequired = "input_required"
	completed     = "completed"
	failed        = "failed"
	cancelled     = "cancelled"

	maxStatusBytes = 4096
)

type taskParams struct {
	mcp.ParamsBase
	TaskID string `json:"taskId"`
	Cursor string `json:"cursor"`
}

type taskRequest = mcp.ServerRequest[*taskParams]

type taskMethod func(*httpRequest, context.Context, *taskRequest) (mcp.Result, error)

// taskMethods has each method as the tasks of 2025-11-25 have it, and as the extension does.
var taskMethods = map[string]struct{ inCore, inExtension taskMethod }{
	"tasks/get":    {(*httpRequest).getCoreTask, (*httpRequest).getExtensionTask},
	"tasks/cancel": {(*httpRequest).cancelCoreTask, (*httpRequest).cancelExtensionTask},
	"tasks/result": {inCore: (*httpRequest).coreTaskResult},
	"tasks/list":   {inCore: (*httpRequest).listCoreTasks},
	"tasks/update": {inExtension: (*httpRequest).updateExtensionTask},
}

func (h *httpRequest) serveTask(ctx context.Context, method string, request *taskRequest) (mcp.Result, error) {
	serve := taskMethods[method].inCore
	if h.client.stateless() {
		serve = taskMethods[method].inExtension
	}
	switch {
	case serve == nil || h.client.noTasks || !h.client.stateless() && !h.client.mayAskForTasks():
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: method + " is not served at this URL in this revision of MCP"}
	case h.client.stateless() && !h.client.tasks:
		return nil, &jsonrpc.Error{Code: mcp.CodeMissingRequiredClientCapabilities, Message: "the request must declare the extension " + tasksExtension,
			Data: []byte(`{"requiredCapabilities":{"extensions":{"` + tasksExtension + `":{}}}}`)}
	case request.Params == nil:
		request.Params = &taskParams{}
	}
	result, err := serve(h, ctx, request)
	if err == nil {
		return result, nil
	}
	cause := httpkit.Refusal(ctx, err)
	if cause.Code == contracts.Unavailable {
		return nil, rpcError(jsonrpc.CodeInternalError, cause)
	}
	return nil, rpcError(jsonrpc.CodeInvalidParams, cause)
}

// taskState is what both forms say of a task.
type taskState struct {
	TaskID        string    `json:"taskId"`
	Status        string    `json:"status"`
	StatusMessage string    `json:"statusMessage,omitempty"`
	CreatedAt     time.Time `json:"createdAt"`
	LastUpdatedAt time.Time `json:"lastUpdatedAt"`
}

// stateOf calls a task working while it waits for an approval, or for a person to settle an unknown outcome.
func (h *httpRequest) stateOf(now snapshot) taskState {
	state := taskState{TaskID: now.ID, Status: working, CreatedAt: now.CreatedAt.UTC(), LastUpdatedAt: now.UpdatedAt.UTC()}
	var said []string
	switch now.Status {
	case api.Cancelled:
		state.Status, said = cancelled, []string{cancelledMessage}
	case api.Completed, api.Failed:
		if state.Status = completed; now.Error != nil {
			said = []string{now.Error.Message}
		}
	default:
		for _, r := range now.open {
			said = append(said, "Waiting for the "+string(r.Kind)+" at "+h.linkOf(r)+" ("+r.Summary+")")
		}
		if len(said) == 0 && len(now.WaitingFor) > 0 {
			said = []string{"Waiting for " + now.WaitingFor[len(now.WaitingFor)-1].Summary}
		}
	}
	state.StatusMessage = text.Clip(text.Block(strings.Join(said, "\n")), maxStatusBytes)
	return state
}

// pollMillis grows while nothing happens, so that a short call is not slowed and a long wait costs little.
func pollMillis(task api.Task) int64 {
	return min(max(time.Since(task.UpdatedAt)/4, 250*time.Millisecond), 5*time.Second).Milliseconds()
}

// lookUp returns one of the caller's calls. Unlike a follow-up it writes nothing, since clients poll.
func (h *httpRequest) lookUp(ctx context.Context, id string) (snapshot, error) {
	if err := h.Rejoin.CheckHandle(ctx, h.Caller, id); err != nil {
		return snapshot{}, err
	}
	return h.look(ctx, id, 0)
}

// tellEnd is for a status that is the last which a client reads of a task, and so counts as its result.
// A call that was cancelled as it ran stays held: clients drop the message which says that it may have taken effect.
func (h *httpRequest) tellEnd(ctx context.Context, now snapshot) error {
	if now.Status == api.Cancelled && len(now.WaitingFor) > 0 {
		return nil
	}
	if err := h.Rejoin.FollowUp(ctx, h.waiter, now.ID); err != nil {
		return err
	}
	return h.sending(ctx, now.ID)
}

// cancel leaves a call that has ended as it is, and returns what has become of it.
func (h *httpRequest) cancel(ctx context.Context, id string) (now snapshot, hadEnded bool, err error) {
	if now, err = h.lookUp(ctx, id); err != nil || now.Status.Ended() {
		return now, true, err
	}
	caller := h.Caller
	caller.IdempotencyKey = "" // a client that sends one with every request has spent it on the call
	err = h.Tasks.Cancel(ctx, caller, id)
	now, unread := h.look(ctx, id, 0)
	return now, now.Status != api.Cancelled, errors.Join(err, unread)
}

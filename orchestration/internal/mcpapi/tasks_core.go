package mcpapi

import (
	"context"
	"math"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/query"
)

// In the revision 2025-11-25, the client chooses which call is a task, and fetches the result apart from the status.

const (
	relatedTask  = "io.modelcontextprotocol/related-task"
	tasksPerPage = 100
)

type coreTask struct {
	mcp.ResultBase
	taskState
	// TTL is null: a task is kept for as long as the record keeps it.
	TTL          *int64 `json:"ttl"`
	PollInterval int64  `json:"pollInterval"`
}

type createdTask struct {
	mcp.ResultBase
	Task *coreTask `json:"task"`
}

type taskList struct {
	mcp.ResultBase
	Tasks      []*coreTask `json:"tasks"`
	NextCursor string      `json:"nextCursor,omitempty"`
}

// callAsTask says working even of a call that has ended, since every task must begin so.
func (h *httpRequest) callAsTask(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
	id, err := h.taskFor(ctx, request.Params)
	if err != nil {
		return nil, err
	}
	now, err := h.look(ctx, id, 0)
	if err != nil {
		return nil, err
	}
	task := &coreTask{taskState: h.stateOf(now), PollInterval: pollMillis(now.Task)}
	task.Status = working
	return &createdTask{mcp.ResultBase{Meta: metaOf(id)}, task}, nil
}

// coreTaskOf says failed of a result with isError, as this revision wants, unless the call may have succeeded.
func (h *httpRequest) coreTaskOf(ctx context.Context, now snapshot) (*coreTask, error) {
	task := &coreTask{taskState: h.stateOf(now), PollInterval: pollMillis(now.Task)}
	if now.Status == api.Failed && now.Error != nil && now.Error.Code != contracts.OutcomeUnknown {
		task.Status = failed
	}
	possible := h.elicitations(now.open)
	for _, r := range now.open {
		if possible[r.ID] == nil {
			continue
		}
		if closed, err := h.Rejoin.HasMark(ctx, now.ID, leftOpenMark+dialog(r, h.client.session)); err != nil {
			return nil, err
		} else if !closed {
			task.Status = inputRequired
		}
	}
	return task, nil
}

// askOnce sends each elicitation once in a session. Some clients expect it with tasks/result, and others only ever poll.
func (h *httpRequest) askOnce(ctx context.Context, now snapshot) error {
	possible := h.elicitations(now.open)
	for _, r := range now.open {
		params, ok := possible[r.ID].(*mcp.ElicitParams)
		if !ok {
			continue
		}
		id := dialog(r, h.client.session)
		isNew, err := h.Rejoin.Mark(ctx, now.ID, shownMark+id)
		if isNew {
			params.Meta = mcp.Meta{relatedTask: map[string]string{"taskId": now.ID}}
			err = h.elicit(id, params)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *httpRequest) getCoreTask(ctx context.Context, request *taskRequest) (mcp.Result, error) {
	now, err := h.lookUp(ctx, request.Params.TaskID)
	if err != nil {
		return nil, err
	}
	task, err := h.coreTaskOf(ctx, now)
	switch {
	case err != nil:
		return nil, err
	case task.Status == failed || task.Status == cancelled: // clients fetch no result after these
		return task, h.tellEnd(ctx, now)
	}
	return task, h.askOnce(ctx, now)
}

// coreTaskResult must not answer before the task has ended, whatever ?wait= says.
func (h *httpRequest) coreTaskResult(ctx context.Context, request *taskRequest) (mcp.Result, error) {
	id := request.Params.TaskID
	if err := h.Rejoin.FollowUp(ctx, h.waiter, id); err != nil {
		return nil, err
	}
	now, err := h.watch(ctx, request, id, math.MaxInt64, func(ctx context.Context, now snapshot) (bool, error) { return false, h.askOnce(ctx, now) })
	if err != nil {
		return nil, err
	} else if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	result := h.wholeResultOf(ctx, now.Task)
	result.Meta[relatedTask] = map[string]string{"taskId": id}
	return result, h.sending(ctx, id)
}

func (h *httpRequest) cancelCoreTask(ctx context.Context, request *taskRequest) (mcp.Result, error) {
	now, hadEnded, err := h.cancel(ctx, request.Params.TaskID)
	if err != nil {
		return nil, err
	} else if hadEnded {
		return nil, contracts.Errorf(contracts.Conflict, "the task cannot be cancelled, since it has ended as %s", now.Status)
	}
	return h.coreTaskOf(ctx, now)
}

var taskCursor = regexp.MustCompile(`^(task_[0-9a-f]{32})?$`)

// listCoreTasks leaves out the caller's conversations, so a page may be short or empty before the last.
func (h *httpRequest) listCoreTasks(ctx context.Context, request *taskRequest) (mcp.Result, error) {
	if !taskCursor.MatchString(request.Params.Cursor) {
		return nil, contracts.Errorf(contracts.Invalid, "the cursor is not one that tasks/list has returned")
	}
	page, err := h.Query.Tasks(ctx, query.TaskFilter{Submitters: []string{h.Caller.Name}}, query.Page{Cursor: request.Params.Cursor, Limit: tasksPerPage})
	if err != nil {
		return nil, err
	}
	list := &taskList{Tasks: []*coreTask{}, NextCursor: page.Next}
	for _, found := range page.Items {
		if found.Agent != "" || found.Erased || found.Tenant != h.Caller.Tenant {
			continue
		}
		now, err := h.snapshotOf(ctx, found)
		if err != nil {
			return nil, err
		}
		task, err := h.coreTaskOf(ctx, now)
		if err != nil {
			return nil, err
		}
		list.Tasks = append(list.Tasks, task)
	}
	return list, nil
}

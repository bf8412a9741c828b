package mcpapi

import (
	"context"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts/api"
)

const progressEvery = time.Second

// snapshot is a call's task and, until that ends, its open requests.
type snapshot struct {
	api.Task
	open []api.Request
}

func (s snapshot) waitsFor(request string) bool {
	return slices.ContainsFunc(s.open, func(r api.Request) bool { return r.ID == request })
}

// look waits while the task is running, but no longer than it is told. It answers even when it is cut short.
func (h *httpRequest) look(ctx context.Context, id string, wait time.Duration) (snapshot, error) {
	task, err := h.Query.Await(ctx, id, wait)
	if err != nil {
		return snapshot{}, err
	}
	return h.snapshotOf(context.WithoutCancel(ctx), task)
}

func (h *httpRequest) snapshotOf(ctx context.Context, task api.Task) (now snapshot, err error) {
	now.Task = task
	if !task.Status.Ended() && slices.ContainsFunc(task.WaitingFor, func(w api.Wait) bool { return w.Request != "" }) {
		now.open, err = h.openRequests(ctx, task.ID)
	}
	return now, err
}

// enough is asked whenever a call waits for a person, and says whether the client is to be answered now.
type enough func(context.Context, snapshot) (bool, error)

// watch returns once the call has ended, or it is enough, or the wait is over. Until then it reports progress.
func (h *httpRequest) watch(ctx context.Context, request mcp.Request, id string, wait time.Duration, isEnough enough) (snapshot, error) {
	start := time.Now()
	step := func() time.Duration { return min(progressEvery, wait-time.Since(start)) }
	for progress := 1; ; progress++ {
		now, err := h.look(ctx, id, step())
		if err != nil || now.Status.Ended() || step() <= 0 || ctx.Err() != nil {
			return now, err
		}
		// With no open request, a task that waits has moved on since it was read.
		if now.Status == api.Waiting && len(now.open) > 0 {
			if done, err := isEnough(ctx, now); done || err != nil {
				return now, err
			}
		}
		if token := request.GetParams().GetMeta()["progressToken"]; token != nil && len(now.WaitingFor) > 0 {
			// The result does not depend on it.
			_ = request.GetSession().(*mcp.ServerSession).NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: float64(progress), Message: "Waiting for " + now.WaitingFor[len(now.WaitingFor)-1].Summary,
			})
		}
		if now.Status == api.Waiting {
			h.Query.AwaitEvent(ctx, id, now.LastEvent, step())
		}
	}
}

func (h *httpRequest) openRequests(ctx context.Context, task string) ([]api.Request, error) {
	requests, err := h.Query.RequestsOf(ctx, task)
	return slices.DeleteFunc(requests, func(r api.Request) bool { return r.Status != api.Open }), err
}

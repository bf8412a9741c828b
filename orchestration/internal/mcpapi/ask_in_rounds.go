package mcpapi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
)

// From the stateless revision on, a call returns its elicitations, and the client sends it again with the replies.

// maxRounds is below the ten at which the official SDKs give up.
const maxRounds = 8

// round is what a client brings back as requestState. It needs no signature: the task is checked as a handle is,
// and the replies as votes are, so a forged one gets nothing that its sender could not ask for openly.
type round struct {
	task   string
	number int
}

// state names the call too, so that a client which mixes two up is told so.
func (r round) state(call *mcp.CallToolParamsRaw) string {
	digest := sha256.Sum256(jsonx.Canonical([]any{r.task, call.Name, call.Arguments}))
	return fmt.Sprintf("%s.%d.%x", r.task, r.number, digest[:8])
}

func roundOf(call *mcp.CallToolParamsRaw) (r round, err error) {
	var rest string
	r.task, rest, _ = strings.Cut(call.RequestState, ".")
	if _, err := fmt.Sscanf(rest, "%d.", &r.number); err != nil || r.state(call) != call.RequestState {
		return r, contracts.Errorf(contracts.Invalid, "The requestState is not one that this call has returned.")
	}
	return r, nil
}

// callInRounds never starts a call that comes with a state, however often that is sent.
func (h *httpRequest) callInRounds(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
	current, leftOpen, err := h.enterRound(ctx, request.Params)
	if err != nil {
		return nil, err
	}
	now, err := h.watch(ctx, request, current.task, h.Wait, func(context.Context, snapshot) (bool, error) { return true, nil })
	if err != nil {
		return nil, err
	}
	toAsk := h.elicitations(now.open)
	switch {
	case now.Status.Ended() || leftOpen:
		return h.answer(ctx, now)
	case len(toAsk) > 0 && current.number < maxRounds:
		next := round{current.task, current.number + 1}
		return &mcp.CallToolResult{InputRequests: toAsk, RequestState: next.state(request.Params), Meta: metaOf(now.ID)}, nil
	case h.client.tasks:
		return h.newExtensionTask(now), nil
	}
	return h.answer(ctx, now)
}

// enterRound starts the call, or takes the replies of its last round.
func (h *httpRequest) enterRound(ctx context.Context, call *mcp.CallToolParamsRaw) (current round, leftOpen bool, err error) {
	if call.RequestState == "" {
		current.task, err = h.taskFor(ctx, call)
		return current, false, err
	}
	if current, err = roundOf(call); err == nil {
		err = h.Rejoin.FollowUp(ctx, h.waiter, current.task)
	}
	if err == nil {
		leftOpen, err = h.takeReplies(ctx, current.task)
	}
	return current, leftOpen, err
}

// takeReplies marks the requests that they leave open, which a task must not ask again.
func (h *httpRequest) takeReplies(ctx context.Context, task string) (anyLeftOpen bool, _ error) {
	open, err := h.openRequests(ctx, task)
	for _, r := range open {
		in, given := h.message.Params.InputResponses[r.ID]
		if !given {
			continue
		}
		leftOpen, err := h.take(ctx, r, in)
		if leftOpen && err == nil {
			anyLeftOpen = true
			_, err = h.Rejoin.Mark(ctx, task, dismissed+r.ID)
		}
		if err != nil {
			return false, err
		}
	}
	return anyLeftOpen, err
}

package mcpapi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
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

// leftOpen has the requests that the replies of a round have not closed.
type leftOpen struct{ dismissed, connecting []string }

// callInRounds never starts a call that comes with a state, however often that is sent.
func (h *httpRequest) callInRounds(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
	current, left, err := h.enterRound(ctx, request.Params)
	if err != nil {
		return nil, err
	}
	now, err := h.watch(ctx, request, current.task, h.Wait, func(_ context.Context, now snapshot) (bool, error) {
		return !slices.ContainsFunc(left.connecting, now.waitsFor), nil
	})
	if err != nil {
		return nil, err
	}
	toAsk := h.elicitations(now.open)
	for _, asked := range left.connecting {
		delete(toAsk, asked)
	}
	switch {
	case now.Status.Ended() || len(left.dismissed) > 0:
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
func (h *httpRequest) enterRound(ctx context.Context, call *mcp.CallToolParamsRaw) (current round, left leftOpen, err error) {
	if call.RequestState == "" {
		current.task, err = h.taskFor(ctx, call)
		return current, left, err
	}
	if current, err = roundOf(call); err == nil {
		err = h.Rejoin.FollowUp(ctx, h.waiter, current.task)
	}
	if err == nil {
		left, err = h.takeReplies(ctx, current.task)
	}
	return current, left, err
}

// takeReplies marks the requests that they leave open, which a task must not ask again.
func (h *httpRequest) takeReplies(ctx context.Context, task string) (left leftOpen, _ error) {
	open, err := h.openRequests(ctx, task)
	for _, r := range open {
		in, given := h.message.Params.InputResponses[r.ID]
		if !given {
			continue
		}
		did, err := h.take(ctx, r, in)
		if err == nil && did != settled {
			_, err = h.Rejoin.Mark(ctx, task, leftOpenMark+r.ID)
		}
		switch {
		case err != nil:
			return left, err
		case did == dismissed:
			left.dismissed = append(left.dismissed, r.ID)
		case did == connecting:
			left.connecting = append(left.connecting, r.ID)
		}
	}
	return left, err
}

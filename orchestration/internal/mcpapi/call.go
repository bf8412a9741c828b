package mcpapi

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/rejoin"
)

const progressEvery = time.Second

// call tells the client's model of what it can correct, and the client itself of the rest.
func (h *httpRequest) call(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
	result, err := h.run(ctx, request)
	if err == nil {
		return result, nil
	}
	switch cause := httpkit.Refusal(ctx, err); cause.Code {
	case contracts.UnknownTool, contracts.Forbidden:
		return nil, rpcError(jsonrpc.CodeInvalidParams, cause)
	case contracts.Overloaded:
		h.writer.refusal.Store(cause)
		fallthrough
	case contracts.Unavailable:
		return nil, rpcError(jsonrpc.CodeInternalError, cause)
	default:
		return failure(cause), nil
	}
}

func (h *httpRequest) run(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	id, err := h.taskFor(ctx, request.Params)
	if err != nil {
		return nil, err
	}
	task, err := h.await(ctx, id, request)
	if err != nil {
		return nil, err
	}
	if task.Status.Ended() && ctx.Err() == nil {
		result := h.resultOf(task, nil)
		result.Content = append(result.Content, h.fileContent(ctx, task.Files)...)
		if err := h.Rejoin.Sending(ctx, id); err != nil {
			return nil, err
		}
		h.results.expect(id)
		return result, nil
	}
	requests, err := h.Query.RequestsOf(context.WithoutCancel(ctx), id)
	return h.resultOf(task, requests), err
}

// taskFor starts the call, or finds the one that a handle names.
func (h *httpRequest) taskFor(ctx context.Context, params *mcp.CallToolParamsRaw) (string, error) {
	if own, ok := ownTools[params.Name]; ok {
		return h.followUp(ctx, own, params.Arguments)
	}
	name, err := h.toolNamed(ctx, params.Name)
	if err != nil {
		return "", err
	}
	call := api.NewCall{Tool: name, Arguments: params.Arguments}
	if h.Auth.MCP.IsUser(h.Caller.Principal) {
		call.User = h.Caller.Name
	}
	return h.Rejoin.Call(ctx, h.waiter, rejoin.Call{NewCall: call, ListedAs: params.Name})
}

func (h *httpRequest) followUp(ctx context.Context, own schema.Tool, arguments json.RawMessage) (string, error) {
	var in struct{ Handle, Request, Answer string }
	checked, err := own.Schema.Check(arguments)
	if err == nil {
		err = json.Unmarshal(checked, &in)
	}
	if err != nil {
		return "", contracts.Errorf(contracts.InvalidArguments, "The arguments do not fit %s:\n%v", own.Name, err)
	}
	if err := h.Rejoin.FollowUp(ctx, h.waiter, in.Handle); err != nil || own.Name != answerTool {
		return in.Handle, err
	}
	requests, err := h.Query.RequestsOf(ctx, in.Handle)
	if err != nil {
		return "", err
	}
	// A model may carry an answer, but not a person's consent.
	if !slices.ContainsFunc(requests, func(r api.Request) bool { return r.ID == in.Request && r.Kind == api.KindQuestion }) {
		return "", contracts.Errorf(contracts.Invalid, "That request is no question of this call. A person decides any other at its link.")
	}
	_, err = h.Tasks.Decide(ctx, h.Caller.Principal, in.Request, api.Decision{Answer: in.Answer})
	return in.Handle, err
}

// await returns the task once it is not running, or the client has waited enough.
func (h *httpRequest) await(ctx context.Context, id string, request *mcp.CallToolRequest) (api.Task, error) {
	deadline := time.Now().Add(h.Wait)
	for progress := 1; ; progress++ {
		task, err := h.Query.Await(ctx, id, min(progressEvery, time.Until(deadline)))
		if err != nil || task.Status != api.Running || !time.Now().Before(deadline) || ctx.Err() != nil {
			return task, err
		}
		if token := request.Params.GetProgressToken(); token != nil && len(task.WaitingFor) > 0 {
			// The result does not depend on it.
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: float64(progress), Message: "Waiting for " + task.WaitingFor[len(task.WaitingFor)-1].Summary,
			})
		}
	}
}

package mcpapi

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/rejoin"
)

// call tells the client's model of what it can correct, and the client itself of the rest.
func (h *httpRequest) call(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
	run, asTask := h.callInStream, h.client.mayAskForTasks() && h.message.Params.Task != nil
	if asTask {
		run = h.callAsTask
	} else if h.client.stateless() {
		run = h.callInRounds
	}
	result, err := run(ctx, request)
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
		if asTask { // only a task or an error may answer it
			return nil, rpcError(jsonrpc.CodeInvalidParams, cause)
		}
		return failure(cause), nil
	}
}

// answer returns a call's result, or else its handle.
func (h *httpRequest) answer(ctx context.Context, now snapshot) (mcp.Result, error) {
	if !now.Status.Ended() || ctx.Err() != nil {
		return h.resultOf(now.Task, now.open), nil
	}
	return h.wholeResultOf(ctx, now.Task), h.sending(ctx, now.ID)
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
	if !slices.ContainsFunc(requests, func(r api.Request) bool { return r.ID == in.Request && modelMayAnswer(r) }) {
		return "", contracts.Errorf(contracts.Invalid, "That request is no question of this call's playbook. A person decides any other at its link.")
	}
	_, err = h.Tasks.Decide(ctx, h.Caller.Principal, in.Request, api.Decision{Answer: in.Answer})
	return in.Handle, err
}

// modelMayAnswer lets a model carry an answer, but not a person's consent, nor what a tool has meant for a person alone.
func modelMayAnswer(r api.Request) bool { return r.Kind == api.KindQuestion && r.ToolQuestion == nil }

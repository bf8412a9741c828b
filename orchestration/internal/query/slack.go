package query

import (
	"context"
	"encoding/json"
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

// ChannelView is a request as a channel in Slack may see it: with no sensitive value anywhere.
type ChannelView struct {
	api.Request
	Agent, User, Submitter string
	// Erased says that there is only the request's id, tool and status.
	Erased bool
	// Lapsed says that it was approved, and that another request has had to ask again.
	Lapsed bool
}

// ForChannel returns a request for its message in Slack.
func (s *Service) ForChannel(ctx context.Context, id string) (view ChannelView, err error) {
	request, err := s.record.Request(ctx, id)
	if err != nil {
		return view, err
	}
	task, err := s.record.Task(ctx, request.Task)
	if err != nil {
		return view, err
	}
	subject, err := s.record.Call(ctx, request.Call)
	if task.Erased || errors.Is(err, contracts.NotFound) {
		kept := api.Request{ID: request.ID, Tool: request.Tool, Status: request.Status, Tenant: request.Tenant, SlackChannel: request.SlackChannel}
		return ChannelView{Request: kept, Erased: true}, nil
	} else if err != nil {
		return view, err
	}
	hidden, err := s.secretsOf(ctx, request, subject, task)
	if err != nil {
		return view, err
	}
	ofCall, err := s.record.RequestsOfCall(ctx, request.Task, request.Call)
	if err != nil {
		return view, err
	}
	view = ChannelView{Request: request, Agent: task.AgentOf(subject), User: task.User, Submitter: task.Submitter}
	hidden.arguments = append(hidden.arguments, request.Arguments) // an erasure may have emptied it since
	for _, other := range ofCall {
		// What was sensitive before any edit may still be quoted.
		hidden.arguments = append(hidden.arguments, other.Arguments)
		view.Lapsed = view.Lapsed || request.Status == api.Approved && other.Replaces == request.ID
	}
	return hidden.mask(view, subject), nil
}

// secretsOf goes by the call's own marks and by those in force, so a name that was marked since is masked from the next update on.
func (s *Service) secretsOf(ctx context.Context, request api.Request, subject call.Call, task state.Task) (hidden secrets, err error) {
	inForce, err := s.InForce(ctx)
	if err != nil {
		return hidden, err
	}
	rules, err := inForce.Policy()
	if err != nil {
		return hidden, err
	}
	agent := task.AgentOf(subject)
	hidden.names = append(hidden.names, rules.Mark(contracts.Tool{Name: subject.Tool}, agent).Sensitive...)
	if len(request.Facts)+len(request.Changes) > 0 {
		// A request does not say which tools gave its facts.
		for version := range inForce.All(definition.KindTool) {
			var tool contracts.Tool
			_ = json.Unmarshal(version.Source, &tool) // it was checked when it was stored
			hidden.inFacts = append(hidden.inFacts, rules.Mark(tool, agent).Sensitive...)
		}
	}
	// A value may have come from a playbook's input, and be quoted under another name.
	for above := subject; ; {
		hidden.names, hidden.arguments = append(hidden.names, above.Sensitive...), append(hidden.arguments, above.Arguments)
		if above.Parent == "" {
			return hidden, nil
		}
		if above, err = s.record.Call(ctx, above.Parent); err != nil {
			return hidden, err
		}
	}
}

// SlackMessage returns where a request's message is, and what keeps it from being up to date.
func (s *Service) SlackMessage(ctx context.Context, request api.Request) (state.SlackMessage, error) {
	if request.SlackChannel == "" {
		return state.SlackMessage{}, nil
	}
	return s.record.SlackMessage(ctx, request.ID)
}

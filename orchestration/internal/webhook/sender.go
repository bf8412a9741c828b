package webhook

import (
	"context"
	"errors"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/sensitive"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/link"
	"callyard.dev/callyard/orchestration/internal/record"
)

// Sender fills committed webhooks with their content, and posts them.
type Sender struct {
	Endpoints Endpoints
	Record    record.Reader
	Links     link.Base
}

// Send posts one. An answer may repeat anything, so a task's end comes without its output.
func (s Sender) Send(ctx context.Context, id string, hook delivery.Webhook) error {
	task, err := s.Record.Task(ctx, hook.Task)
	if errors.Is(err, contracts.NotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if slices.ContainsFunc(s.Endpoints, func(e Endpoint) bool { return e.id() == hook.Endpoint && !e.serves(task.Tenant) }) {
		return nil // the endpoint has become another tenant's since
	}
	data := struct {
		Task    string         `json:"task"`
		Agent   string         `json:"agent,omitempty"`
		User    string         `json:"user,omitempty"`
		Tenant  string         `json:"tenant,omitempty"`
		Code    contracts.Code `json:"code,omitempty"`
		Request *api.Request   `json:"request,omitempty"`
		URL     string         `json:"url"`
	}{Task: task.ID, Agent: task.Agent, User: task.User, Tenant: task.Tenant, Code: hook.Code, URL: s.Links.Task(task.ID)}
	if hook.Request != "" {
		if data.Request, err = s.maskedRequest(ctx, hook.Request); err != nil {
			return err
		}
		data.URL = s.Links.Request(hook.Request)
	}
	return s.Endpoints.Post(ctx, hook.Endpoint, id, jsonx.Must(map[string]any{"type": hook.Type, "timestamp": hook.Time, "data": data}))
}

func (s Sender) maskedRequest(ctx context.Context, id string) (*api.Request, error) {
	request, err := s.Record.Request(ctx, id)
	if err != nil {
		return nil, err
	}
	// Facts are whole results of other tools, in which nothing is marked as sensitive.
	shown := request
	request.Votes, request.Facts, request.Changes = nil, nil, nil
	if request.ToolQuestion != nil { // its form and its link may quote anything
		request.ToolQuestion = &api.ToolQuestion{}
	}
	subject, err := s.Record.Call(ctx, request.Call)
	if errors.Is(err, contracts.NotFound) { // the task has been erased, perhaps since the request was read
		request.Arguments, request.Summary, request.Reason, request.Choices, request.Totals = nil, "", "", nil, nil
		return &request, nil
	}
	request.Reason = sensitive.Text(request.Reason, request.Arguments, subject.Sensitive)
	request.Arguments = sensitive.Arguments(request.Arguments, subject.Sensitive)
	if request.ToolQuestion != nil {
		request.Summary, request.Reason = sensitive.Text(request.Summary, shown.Arguments, subject.Sensitive), ""
	} else if request.Kind != api.KindConnection && !builtin.Has(subject.Tool) {
		quoted := sensitive.Quotes(shown.Arguments, subject.Sensitive) // a fact may be worked out from the arguments
		for name, result := range shown.Facts {
			shown.Facts[name] = sensitive.Throughout(result, subject.Sensitive, quoted)
		}
		shown.Arguments = request.Arguments
		request.Summary = subject.Summarize(shown)
	}
	return &request, err
}

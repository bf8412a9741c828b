package query

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

// This is all that somebody who may not read a task learns of its conversation.
const shownMessages, shownBytes = 3, 2000

// Explained returns a request with its background, as far as the principal may know that.
// Nothing of it is stored with the request, so it goes when the task is erased.
func (s *Service) Explained(ctx context.Context, by access.Principal, request api.Request) (api.Request, error) {
	task, err := s.record.Task(ctx, request.Task)
	if err != nil {
		return request, err
	}
	inSlack, err := s.SlackMessage(ctx, request)
	if err != nil {
		return request, err
	}
	request.SlackProblem = inSlack.Problem
	var subject call.Call
	if !task.Erased {
		if subject, err = s.record.Call(ctx, request.Call); err != nil {
			return request, err
		}
	}
	// Most open requests are their call's first.
	if request.Status != api.Open || subject.Note != "" || subject.UncountedAttempts > 0 {
		if err := s.addHistory(ctx, &request, task); err != nil {
			return request, err
		}
	}
	if task.Erased {
		return request, nil
	}
	request.Origins = originsOn(request, subject)
	var messagesErr, conditionErr, outcomeErr error
	request.Messages, messagesErr = s.messagesBefore(ctx, request, task)
	// All tenants share the policy, and a condition may name another.
	if by.Needs(access.Decide, access.ReadDefinitions) == nil && !by.BelongsToTenant() {
		request.Condition, conditionErr = s.conditionOf(ctx, request)
	}
	if isAnswer := request.Kind == api.KindHandoff || request.Kind == api.KindQuestion && request.ToolQuestion == nil; request.Status != api.Open && !isAnswer {
		request.Outcome, outcomeErr = s.outcomeOf(ctx, subject, s.Reachable(ctx, by, access.ReadTasks, task.ID) == nil)
	}
	return request, errors.Join(messagesErr, conditionErr, outcomeErr)
}

func (s *Service) messagesBefore(ctx context.Context, request api.Request, task state.Task) (messages []api.UserMessage, err error) {
	if request.LastMessage == 0 {
		return nil, nil
	}
	events, err := s.record.LastMessages(ctx, task.ID, request.LastMessage, shownMessages)
	for _, event := range slices.Backward(events) {
		message := event.Data.(*api.Message)
		if message.By == task.Submitter {
			message.By = ""
		}
		if message.Text != "" {
			messages = append(messages, api.UserMessage{Text: text.Clip(message.Text, shownBytes), By: message.By, Time: event.Time})
		}
	}
	return messages, err
}

func (s *Service) conditionOf(ctx context.Context, request api.Request) (string, error) {
	if request.Rule == "" || request.PolicyVersion == 0 {
		return "", nil
	}
	version, err := s.catalog.Version(ctx, s.record.Reader, definition.Ref{Kind: definition.KindPolicy, Name: definition.PolicyName, Version: request.PolicyVersion})
	if err != nil {
		return "", err
	}
	var rules []struct{ When string }
	err = json.Unmarshal(version.Source, &rules)
	for i, rule := range rules {
		if policy.RuleName(i) == request.Rule {
			return rule.When, nil
		}
	}
	return "", err
}

func (s *Service) outcomeOf(ctx context.Context, subject call.Call, readsTask bool) (*api.CallOutcome, error) {
	outcome := &api.CallOutcome{State: "under_way", Attempts: len(subject.Attempts)}
	switch {
	case subject.State == call.Unknown:
		outcome.State = "unknown"
	case subject.Request != "":
		outcome.State = "waiting"
	case subject.Succeeded:
		outcome.State = "succeeded"
	case subject.State == call.Ended && len(subject.Attempts) == 0:
		outcome.State = "not_run"
	case subject.State == call.Ended:
		outcome.State = "failed"
	}
	if subject.State != call.Ended {
		return outcome, nil
	}
	ending, err := s.record.Ending(ctx, subject.Task, subject.ID)
	if ending == nil {
		return outcome, err
	}
	if readsTask {
		outcome.Result = ending.Result
	}
	if ending.Error != nil {
		outcome.Error = &contracts.Error{Code: ending.Error.Code}
		// The failure of a playbook or an agent may quote what its own calls have returned.
		if readsTask || subject.Kind == "" {
			outcome.Error.Message = text.Clip(ending.Error.Message, shownBytes)
		}
	}
	return outcome, nil
}

// ParametersOf returns the schema of the arguments that a request asks about, and the paths of those that are bound.
func (s *Service) ParametersOf(ctx context.Context, request api.Request) (schema json.RawMessage, bound []string, _ error) {
	subject, err := s.record.CallTo(ctx, request.Tool, request.Call)
	for path := range subject.Bound {
		bound = append(bound, path)
	}
	if err != nil || subject.ToolVersion == 0 {
		return nil, bound, err
	}
	version, err := s.catalog.Version(ctx, s.record.Reader, definition.RefOf(subject.Kind, subject.Tool, subject.ToolVersion))
	if err != nil {
		return nil, bound, err
	}
	// A tool that no longer compiles must not keep its request from being rejected.
	if tool, _ := version.Tool(); tool.Schema != nil {
		schema = tool.Schema.Source()
	}
	return schema, bound, nil
}

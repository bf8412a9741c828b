package query

import (
	"context"
	"encoding/json"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/model/endpoint"
	"callyard.dev/callyard/orchestration/internal/prompts"
	"callyard.dev/callyard/orchestration/internal/recheck"
	"callyard.dev/callyard/orchestration/internal/record"
)

// Prompt rebuilds the body that was sent for a model.request event. A check from 1 on names one of the requests that checked its reply.
func (s *Service) Prompt(ctx context.Context, id string, seq int64, check int) (json.RawMessage, error) {
	task, err := s.record.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	events, err := s.record.Events(ctx, id, seq-1, 1)
	switch {
	case err != nil:
		return nil, err
	case task.Erased:
		return nil, contracts.Errorf(contracts.NotFound, "the task has been erased")
	case len(events) == 0 || events[0].Seq != seq || events[0].Type != new(api.ModelRequest).EventType():
		return nil, contracts.Errorf(contracts.NotFound, "event %d of this task is not a model.request", seq)
	}
	builder := prompts.Builder{Record: s.record.Reader, Catalog: s.catalog, Files: s.files}
	request := events[0].Data.(*api.ModelRequest)
	prompt, err := builder.Build(ctx, task, events[0].Parent, request)
	if err != nil {
		return nil, err
	} else if check == 0 {
		return endpoint.Body(prompt.Prompt), nil
	}
	replies, err := s.record.EventsOf(ctx, record.EventRange{Task: id, Parent: events[0].Parent, From: seq, Through: task.LastEvent}, &api.ModelReply{})
	if err != nil {
		return nil, err
	}
	if len(replies) > 0 {
		if reply := replies[0].Data.(*api.ModelReply); reply.Through == request.Through && reply.Check != nil && 0 < check && check <= len(reply.Check.Requests) {
			return endpoint.Body(recheck.Prompt(prompt.Prompt, reply.Check.First, reply.Check.Requests[check-1])), nil
		}
	}
	return nil, contracts.Errorf(contracts.NotFound, "the reply to event %d has no check number %d", seq, check)
}

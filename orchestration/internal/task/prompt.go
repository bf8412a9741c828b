package task

import (
	"context"
	"encoding/json"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

// Prompt rebuilds the body that was sent for a model.request event.
func (s *Service) Prompt(ctx context.Context, id string, seq int64) (json.RawMessage, error) {
	task, err := s.Record.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	events, err := s.Record.EventsOf(ctx, record.Span{Task: id, From: seq, Through: seq}, &api.ModelRequest{})
	if err != nil {
		return nil, err
	}
	if len(events) == 0 {
		return nil, contracts.Errorf(contracts.NotFound, "event %d of this task is not a model.request", seq)
	}
	prompt, _, err := s.buildPrompt(ctx, task, events[0].Data.(*api.ModelRequest), &past{})
	return prompt.Body(), err
}

// buildPrompt makes every prompt from its request event, so the event is known to suffice.
func (s *Service) buildPrompt(ctx context.Context, task record.Task, request *api.ModelRequest, known *past) (model.Prompt, toolbox, error) {
	agent, err := s.catalog.agent(ctx, s.Record.Reader, task.Agent, request.AgentVersion)
	if err != nil {
		return model.Prompt{}, nil, err
	}
	offered := toolbox{}
	for name, version := range request.Tools {
		if offered[name], err = s.catalog.tool(ctx, s.Record.Reader, name, version); err != nil {
			return model.Prompt{}, nil, err
		}
	}
	events, err := known.read(ctx, s.Record.Reader, record.Span{Task: task.ID, Through: request.Through})
	prompt := model.Prompt{Settings: request.Model, Instructions: agent.Instructions, Entries: transcript.Build(events)}
	for _, name := range offered.names() {
		prompt.Tools = append(prompt.Tools, offered[name].Tool.Tool)
	}
	return prompt, offered, err
}

// past keeps the transcript's events between the rounds of one Advance, which then reads only the new ones.
type past struct {
	events  []api.Event
	through int64
}

func (p *past) read(ctx context.Context, r record.Reader, span record.Span) ([]api.Event, error) {
	span.From = p.through + 1
	added, err := r.EventsOf(ctx, span, transcript.EventTypes...)
	if err != nil {
		return nil, err
	}
	p.events, p.through = append(p.events, added...), span.Through
	return p.events, nil
}

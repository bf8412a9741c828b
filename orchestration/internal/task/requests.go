package task

import (
	"context"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/record"
)

// Decide records a person's vote on a request, and acts on it. The first decision wins.
func (s *Service) Decide(ctx context.Context, id, by string, decision api.Decision) (api.Request, error) {
	request, err := s.Record.Request(ctx, id)
	if err != nil {
		return request, err
	}
	_, err = s.update(ctx, request.Task, func(c *change) error {
		if err := c.vote(id, by, decision); err != nil {
			return err
		}
		request, err = c.Request(c.Context(), id)
		return err
	})
	return request, err
}

// Signalled is Decide for a decision that was sent straight to a task's workflow.
func (s *Service) Signalled(ctx context.Context, task, request string, choice api.Choice) error {
	_, err := s.update(ctx, task, func(c *change) error {
		return c.vote(request, access.Temporal, api.Decision{Decision: choice})
	})
	return err
}

func (c *change) vote(id, by string, decision api.Decision) error {
	request, err := c.Request(c.Context(), id)
	switch {
	case err != nil:
		return err
	case request.Task != c.Task.ID:
		return contracts.Errorf(contracts.NotFound, "the request belongs to another task")
	case request.Status != api.Open:
		return contracts.Errorf(contracts.RequestClosed, "the request is closed: it was %s", request.Status)
	}
	subject, err := c.Call(c.Context(), request.Call)
	if err != nil {
		return err
	}
	request.Votes = append(request.Votes, api.Vote{By: by, Decision: decision.Decision, Comment: decision.Comment, Time: c.Now})
	c.SaveRequest(request)
	c.recordOf(&subject, &api.DecisionMade{Request: id, By: by, Decision: decision.Decision, Comment: decision.Comment})
	c.signal = record.Signal{Name: record.SignalDecision, Request: id}
	_, err = c.apply(subject, call.Decide(decision))
	return err
}

func (c *change) openRequest(subject *call.Call, ask call.Ask) error {
	tool, err := c.service.catalog.tool(c.Context(), c.Reader, subject.Tool, subject.ToolVersion)
	if err != nil {
		return err
	}
	request := api.Request{
		ID: record.NewID("req"), Kind: ask.Kind, Status: api.Open, Reason: ask.Reason, CreatedAt: c.Now,
		Task: subject.Task, Call: subject.ID, Tool: subject.Tool, Arguments: subject.Arguments,
		Summary: summarize(tool.Tool.Tool, subject.Arguments),
	}
	subject.Request = request.ID
	c.SaveRequest(request)
	c.recordOf(subject, &api.RequestOpened{Request: request.ID, Kind: request.Kind, Summary: request.Summary, Reason: request.Reason})
	return nil
}

func (c *change) closeRequest(subject *call.Call, status api.RequestStatus) error {
	request, err := c.Request(c.Context(), subject.Request)
	if err != nil {
		return err
	}
	request.Status, request.ClosedAt = status, c.Now
	subject.Request = ""
	c.SaveRequest(request)
	c.recordOf(subject, &api.RequestClosed{Request: request.ID, Status: status})
	return nil
}

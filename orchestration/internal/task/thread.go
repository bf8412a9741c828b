package task

import (
	"context"
	"errors"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/record"
)

// thread is what the record knows of the conversation before a chat's message.
type thread struct {
	// Join has the task that the message goes on with, if any.
	record.Join
	// request is what the user was last shown of that task, if anything.
	request string
	// untrusted says that the assistant's earlier words may come from an untrusted tool.
	untrusted bool
}

// errMovedOn means that another message has reached the task first.
var errMovedOn = errors.New("the conversation has moved on")

// threadKeys name a conversation that ends with the given message, the surest key first. Clients drop old
// messages and put the time into their instructions, so for a known user the last message alone will do.
func (in Chat) threadKeys(caller Caller, history []api.History, message string) []string {
	whose := []any{in.Agent, in.User, jsonx.Canonical(in.Context)}
	keys := []string{joinKey(caller, "thread", whose, in.Instructions, append([]api.History{}, history...), message)}
	if in.User != "" {
		keys = append(keys, joinKey(caller, "user's thread", whose, message))
	}
	return keys
}

// threadOf looks for the task that took the user's previous message, and has not given its answer.
func (s *Service) threadOf(ctx context.Context, caller Caller, in Chat) (found thread, err error) {
	history, shown := in.History, ""
	if last := len(history) - 1; last >= 0 && history[last].Role == api.RoleAssistant {
		history, shown = history[:last], history[last].Text
	}
	last := len(history) - 1
	if last < 0 || history[last].Role != api.RoleUser {
		return found, nil
	}
	keys := in.threadKeys(caller, history[:last], history[last].Text)
	if shown == "" {
		keys = keys[:1] // there is no reply to bear a guess out
	}
	var joins []record.Join
	for _, key := range keys {
		if joins, err = s.Record.Joins(ctx, key); err != nil {
			return found, err
		} else if len(joins) > 0 {
			break
		}
	}
	for _, join := range joins {
		task, err := s.Record.Task(ctx, join.Task)
		if err != nil {
			return found, err
		}
		if found.untrusted = found.untrusted || task.Untrusted; !join.Latest {
			continue
		}
		request, goesOn, err := s.awaits(ctx, task, in, shown)
		if err != nil {
			return found, err
		}
		if goesOn && (found.Task == "" || request.Status == api.Open) {
			found.Join, found.request = join, request.ID
		}
		if request.Status == api.Open {
			break
		}
	}
	return found, nil
}

// awaits reports whether a new task would take up what this one has begun, and which of its requests the user was shown.
func (s *Service) awaits(ctx context.Context, task record.Task, in Chat, shown string) (_ api.Request, goesOn bool, err error) {
	if shown == "" {
		acted, err := mayHaveActed(ctx, s.Record.Reader, task.ID)
		return api.Request{}, acted || !task.Turn.Status.Ended(), err
	}
	requests, err := s.Record.RequestsOf(ctx, task.ID)
	requests = slices.DeleteFunc(requests, func(r api.Request) bool { return !in.Shows(shown, r) })
	if len(requests) == 0 {
		return api.Request{}, false, err
	}
	return requests[max(0, slices.IndexFunc(requests, awaitsUser))], true, nil
}

func awaitsUser(request api.Request) bool {
	return request.Status == api.Open && isForUser(request.Kind)
}

// resume takes the message as the user's decision on the request that was shown, or else as the task's next message.
func (c *change) resume(caller Caller, in Chat, before thread) error {
	latest, err := c.LatestJoin(c.Context(), c.Task.ID)
	if err != nil {
		return err
	}
	if latest != before.After {
		return errMovedOn
	}
	var request api.Request
	if before.request != "" {
		if request, err = c.Request(c.Context(), before.request); err != nil {
			return err
		}
	}
	decision := api.Decision{Decision: api.Reject, Comment: in.Input}
	switch {
	case !awaitsUser(request) || !request.ExpiresAt.IsZero() && !c.Now.Before(request.ExpiresAt):
		return c.hear(caller, in.NewMessage)
	case request.Kind == api.KindQuestion:
		decision = api.Decision{Answer: in.Input}
	case in.Confirms:
		decision = api.Decision{Decision: api.Approve}
	}
	_, err = c.vote(caller.Principal, request.ID, decision)
	return err
}

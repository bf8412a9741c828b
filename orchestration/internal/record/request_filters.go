package record

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// FillRequestFilters gives some of the requests that an earlier release wrote their tool and agent, the open ones first.
func (s *Store) FillRequestFilters(ctx context.Context) error {
	type unfilled struct {
		api.Request
		taskAgent string
	}
	const query = "SELECT requests.doc, tasks.agent FROM requests JOIN tasks ON tasks.id = task WHERE tool IS NULL AND ? LIMIT 1000"
	fields := func(u *unfilled) []any { return []any{doc{&u.Request}, &u.taskAgent} }
	found, err := all(ctx, s.Reader, fields, strings.Replace(query, "?", "requests.status = 'open'", 1))
	if err == nil && len(found) == 0 {
		found, err = all(ctx, s.Reader, fields, strings.Replace(query, "?", "TRUE", 1))
	}
	if len(found) == 0 {
		return err
	}
	updates := make([]statement, len(found))
	for i, request := range found {
		subject, err := s.CallTo(ctx, request.Tool, request.Call)
		if err != nil && !errors.Is(err, contracts.NotFound) { // it may have been erased
			return err
		}
		updates[i] = statement{"UPDATE requests SET tool = $1, agent = $2 WHERE id = $3",
			[]any{searchColumn(request.Tool), searchColumn(cmp.Or(subject.Agent, request.taskAgent)), request.ID}}
	}
	return s.transactPastDeadlocks(ctx, func(t *txn) error {
		for _, update := range updates {
			t.queue(update)
		}
		return nil
	})
}

// LastMessages returns up to limit of a task's own messages, from the given event backwards.
func (r Reader) LastMessages(ctx context.Context, task string, through int64, limit int) ([]api.Event, error) {
	return all(ctx, r, docColumn[api.Event],
		"SELECT doc FROM events WHERE task = $1 AND seq <= $2 AND type = 'message' AND parent = '' ORDER BY seq DESC LIMIT $3", task, through, limit)
}

// Ending returns the event with which a call has ended, or nil if there is none.
func (r Reader) Ending(ctx context.Context, task, call string) (*api.CallResult, error) {
	settled, err := r.EventsUnderAny(ctx, task, &api.CallSettled{})
	if err != nil {
		return nil, err
	}
	for _, event := range settled {
		if event.Call == call {
			return (*api.CallResult)(event.Data.(*api.CallSettled)), nil
		}
	}
	return r.resultEvent(ctx, task, call)
}

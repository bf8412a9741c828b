package record

import (
	"context"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/state"
)

// SlackMessage returns a request's message, which is empty until a replica has looked at it.
func (r Reader) SlackMessage(ctx context.Context, request string) (state.SlackMessage, error) {
	found, err := all(ctx, r, docColumn[state.SlackMessage], "SELECT doc FROM slack_messages WHERE request = $1", request)
	return append(found, state.SlackMessage{})[0], err
}

// LeaseSlackMessage gives a request's message to the caller alone until a time, unless somebody else has it.
func (s *Store) LeaseSlackMessage(ctx context.Context, request string, until time.Time) (message state.SlackMessage, leased bool, err error) {
	err = s.transact(ctx, func(t *txn) error {
		found, err := all(t.ctx, t.Reader, docColumn[state.SlackMessage], `INSERT INTO slack_messages (request, leased_until, doc) VALUES ($1, $2, '{}')
			ON CONFLICT (request) DO UPDATE SET leased_until = excluded.leased_until WHERE slack_messages.leased_until <= $3 RETURNING doc`,
			request, micros(until), micros(t.Now))
		message, leased = append(found, state.SlackMessage{})[0], len(found) > 0
		return err
	})
	return message, leased, err
}

// SaveSlackMessage stores a message under the lease that lasts until the given time, and may end that. It reports whether nobody has taken over.
func (s *Store) SaveSlackMessage(ctx context.Context, request string, message state.SlackMessage, lease time.Time, release bool) (saved bool, err error) {
	until := lease.UnixMicro()
	if release {
		until = 0
	}
	err = s.transact(ctx, func(t *txn) error {
		saved = t.exec("UPDATE slack_messages SET doc = $1, leased_until = $2 WHERE request = $3 AND leased_until = $4", encode(message), until, request, micros(lease)) == 1
		return nil
	})
	return saved, err
}

// NoteSlackPress reports whether a payload comes for the first time, and remembers it for a while.
func (s *Store) NoteSlackPress(ctx context.Context, payload string, remember time.Duration) (first bool, err error) {
	err = s.transact(ctx, func(t *txn) error {
		t.exec("DELETE FROM slack_presses WHERE expires_at < $1", micros(t.Now))
		first = t.exec("INSERT INTO slack_presses (digest, expires_at) VALUES ($1, $2) ON CONFLICT DO NOTHING", digest(payload), micros(t.Now.Add(remember))) == 1
		return nil
	})
	return first, err
}

// RequestsOfCall returns all that have been opened for one of a task's calls.
func (r Reader) RequestsOfCall(ctx context.Context, task, call string) ([]api.Request, error) {
	found, err := all(ctx, r, docColumn[api.Request], "SELECT doc FROM requests WHERE task = $1 AND doc LIKE $2", task, "%"+call+"%")
	return slices.DeleteFunc(found, func(request api.Request) bool { return request.Call != call }), err
}

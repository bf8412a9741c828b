package record

import (
	"context"
	"errors"
	"fmt"

	"callyard.dev/callyard/orchestration/internal/definition"
)

// PassKind says what a pass visits.
type PassKind string

const (
	// PassWaiting visits the tasks with a call that has yet to start, after a change of the policy.
	PassWaiting PassKind = "waiting"
	// PassHeld visits only those with a call that is queued or held, after a pause, a resume, or the counting of a total.
	PassHeld PassKind = "held"
	// PassTotal visits the calls on record, for the total that it names.
	PassTotal PassKind = "total"
	// PassErasure and PassDeletion visit the rows of the task that they name.
	PassErasure  PassKind = "erasure"
	PassDeletion PassKind = "deletion"
)

// Pass is work that a change has left, and that is too long for its transaction. Any replica takes it up.
type Pass struct {
	Kind        PassKind
	Name, token string
	// Done is the id of the last task or call that has been visited.
	Done string
}

// ErrPassTaken says that another replica has moved a pass on, or that a later change has begun it again.
var ErrPassTaken = errors.New("the pass has been taken over")

// beginPass starts one from its beginning, even if it is under way.
func (t *txn) beginPass(kind PassKind, name string) {
	t.exec(`INSERT INTO passes (kind, name, token, done) VALUES ($1, $2, $3, '')
		ON CONFLICT (kind, name) DO UPDATE SET token = excluded.token, done = ''`, string(kind), name, NewID("pass"))
}

// beginPassFor leaves the work that follows from a change of a definition.
func (t *txn) beginPassFor(ref definition.Ref) {
	switch ref.Kind {
	case definition.KindPolicy:
		t.beginPass(PassWaiting, "")
	case definition.KindTotal:
		t.beginPass(PassTotal, ref.Name)
	default:
	}
}

// Passes returns those of one kind that have not ended.
func (r Reader) Passes(ctx context.Context, kind PassKind) ([]Pass, error) {
	return all(ctx, r, func(p *Pass) []any { return []any{&p.Kind, &p.Name, &p.token, &p.Done} },
		"SELECT kind, name, token, done FROM passes WHERE kind = $1 ORDER BY name", string(kind))
}

// IsCounting reports whether a total has yet to take in the calls on record.
func (r Reader) IsCounting(ctx context.Context, total string) (bool, error) {
	passes, err := all(ctx, r, column[string], "SELECT name FROM passes WHERE kind = $1 AND name = $2", string(PassTotal), total)
	return len(passes) > 0, err
}

const ofPass = " WHERE kind = $1 AND name = $2 AND token = $3 AND done = $4"

// inPass runs work and moves a pass on, in one transaction.
func (s *Store) inPass(ctx context.Context, pass *Pass, done string, work func(*txn) error) error {
	err := s.transact(ctx, func(t *txn) error {
		if t.exec("UPDATE passes SET done = $5"+ofPass, string(pass.Kind), pass.Name, pass.token, pass.Done, done) == 0 {
			return ErrPassTaken
		}
		return work(t)
	})
	if err == nil {
		pass.Done = done
	}
	return err
}

// MovePass notes the last task that a pass has visited.
func (s *Store) MovePass(ctx context.Context, pass *Pass, done string) error {
	return s.inPass(ctx, pass, done, func(*txn) error { return nil })
}

// EndPass ends one. The end of a total's lets the calls go on that have waited for it.
func (s *Store) EndPass(ctx context.Context, pass Pass) error {
	return s.transact(ctx, func(t *txn) error {
		if t.exec("DELETE FROM passes"+ofPass, string(pass.Kind), pass.Name, pass.token, pass.Done) == 1 && pass.Kind == PassTotal {
			t.beginPass(PassHeld, "")
		}
		return nil
	})
}

const waitsToStart = "state <> 'ended' AND state IN ('facts', 'held', 'connection', 'confirmation', 'approval', 'queued', 'backoff')"

// TasksToVisit lists, by id, some of the tasks that a pass has yet to visit.
func (r Reader) TasksToVisit(ctx context.Context, pass Pass) ([]string, error) {
	query := "SELECT DISTINCT task FROM calls WHERE task > $1 AND " + waitsToStart
	if pass.Kind == PassHeld {
		query = "SELECT task FROM calls WHERE task > $1 AND state = 'held' UNION SELECT task FROM calls WHERE task > $1 AND queued_at IS NOT NULL" +
			" UNION SELECT task FROM calls WHERE task > $1 AND " + isWithheld
	}
	return all(ctx, r, column[string], fmt.Sprintf("%s ORDER BY task LIMIT %d", query, batch), pass.Done)
}

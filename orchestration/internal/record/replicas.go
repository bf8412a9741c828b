package record

import (
	"context"
	"time"
)

// Replica is an orchestrator, as it has last announced itself.
type Replica struct {
	ID          string
	ReachesNATS bool
	SeenAt      time.Time
}

// Announce stores that a replica lives, and returns all that are on record, the oldest first.
// It commits a write, which also shows that the database could take a worker's report.
func (s *Store) Announce(ctx context.Context, id string, reachesNATS bool) ([]Replica, error) {
	var replicas []Replica
	answer := make(chan error, 1) // a transaction outlasts its caller's context, and a probe must not
	go func() {
		answer <- s.transact(ctx, func(t *txn) (err error) {
			t.queue(statement{`INSERT INTO replicas (id, reaches_nats, seen_at) VALUES ($1, $2, $3)
				ON CONFLICT (id) DO UPDATE SET reaches_nats = excluded.reaches_nats, seen_at = excluded.seen_at`, []any{id, reachesNATS, micros(t.Now)}})
			replicas, err = all(t.ctx, t.Reader, func(r *Replica) []any { return []any{&r.ID, &r.ReachesNATS, instant{&r.SeenAt}} },
				"SELECT id, reaches_nats, seen_at FROM replicas ORDER BY id")
			return err
		})
	}()
	select {
	case err := <-answer:
		return replicas, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// ForgetReplica removes one until it announces itself again.
func (s *Store) ForgetReplica(ctx context.Context, id string) error {
	return s.write(ctx, "DELETE FROM replicas WHERE id = $1", id)
}

// Unattended lists tasks whose workflows are overdue by the first time, and on which no replica works that has been seen since the second.
func (r Reader) Unattended(ctx context.Context, overdueBy, seenSince time.Time) ([]string, error) {
	const most = 4096
	return all(ctx, r, column[string], `SELECT id FROM tasks WHERE attend_at <= $1
		AND replica NOT IN (SELECT id FROM replicas WHERE seen_at >= $2) ORDER BY attend_at LIMIT $3`, micros(overdueBy), micros(seenSince), most)
}

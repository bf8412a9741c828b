package record

import (
	"cmp"
	"context"
	"time"

	"callyard.dev/callyard/orchestration/internal/delivery"
)

// deliveriesAtOnce is what one sweep hands to the relay. Offers that it could not send in time would be taken for lost again.
const deliveriesAtOnce = 1024

// insertDeliveries returns them with their ids.
func (t *txn) insertDeliveries(deliveries ...delivery.Delivery) (stored []delivery.Delivery) {
	var rows [][]any
	for _, d := range deliveries {
		d.ID = cmp.Or(d.ID, NewID("out"))
		stored, rows = append(stored, d), append(rows, []any{d.ID, micros(t.Now.Add(delivery.RetryAfter)), encode(d)})
	}
	t.queue(inserts("outbox (id, due, doc)", rows, " ON CONFLICT DO NOTHING")...)
	return stored
}

// ClaimOverdue takes over deliveries that nobody has confirmed in time.
func (s *Store) ClaimOverdue(ctx context.Context) (overdue []delivery.Delivery, err error) {
	// Most sweeps find none, and need no transaction.
	if due, err := all(ctx, s.Reader, column[int], "SELECT 1 FROM outbox WHERE due <= $1 LIMIT 1", micros(Now())); len(due) == 0 {
		return nil, err
	}
	err = s.transact(ctx, func(t *txn) error {
		overdue, err = all(t.ctx, t.Reader, docColumn[delivery.Delivery], `UPDATE outbox SET due = $2
			WHERE due <= $1 AND id IN (SELECT id FROM outbox WHERE due <= $1 ORDER BY due LIMIT $3) RETURNING doc`,
			micros(t.Now), micros(t.Now.Add(delivery.RetryAfter)), deliveriesAtOnce)
		return err
	})
	return overdue, err
}

// Postpone sets when a delivery is next taken over.
func (s *Store) Postpone(ctx context.Context, id string, wait time.Duration) error {
	return s.write(ctx, "UPDATE outbox SET due = $2 WHERE id = $1", id, micros(Now().Add(wait)))
}

// Delivered forgets deliveries that have been sent.
func (s *Store) Delivered(ctx context.Context, ids []string) error {
	return s.transact(ctx, func(t *txn) error {
		inChunks(ids, nil, func(places string, args []any) {
			t.queue(statement{"DELETE FROM outbox WHERE id IN (" + places + ")", args})
		})
		return nil
	})
}

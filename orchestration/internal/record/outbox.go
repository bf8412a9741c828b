package record

import (
	"cmp"
	"context"
	"slices"
	"time"

	"callyard.dev/callyard/orchestration/internal/delivery"
)

// deliveriesAtOnce is what one sweep hands to the relay. Offers that it could not send in time would be taken for lost again.
const deliveriesAtOnce = 1024

func (t *txn) insertDelivery(d delivery.Delivery) delivery.Delivery {
	d.ID = cmp.Or(d.ID, NewID("out"))
	t.exec("INSERT INTO outbox (id, due, doc) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", d.ID, micros(t.Now.Add(delivery.RetryAfter)), encode(d))
	return d
}

// ClaimOverdue takes over deliveries that nobody has confirmed in time.
func (s *Store) ClaimOverdue(ctx context.Context) (overdue []delivery.Delivery, err error) {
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
	return s.write(ctx, "UPDATE outbox SET due = $2 WHERE id = $1", id, micros(now().Add(wait)))
}

// Delivered forgets deliveries that have been sent.
func (s *Store) Delivered(ctx context.Context, ids []string) error {
	const placesPerDelete = 64
	return s.transact(ctx, func(t *txn) error {
		for some := range slices.Chunk(ids, placesPerDelete) {
			// Padded, so that there is one statement to prepare.
			places, args := placeholders(nil, slices.Concat(some, make([]string, placesPerDelete-len(some))))
			t.exec("DELETE FROM outbox WHERE id IN ("+places+")", args...)
		}
		return nil
	})
}

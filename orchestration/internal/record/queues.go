package record

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/state"
)

// These are spelled as in the indexes, or SQLite would not use those.
const (
	isWithheld = "withheld_at IS NOT NULL AND state = 'queued'"
	isCounted  = "offer_counted AND queued_at IS NOT NULL"
)

// QueueLoad says how a queue stands against a window.
func (r Reader) QueueLoad(ctx context.Context, queue state.Queue, window state.OfferWindow) (state.QueueLoad, error) {
	running := "0"
	if window.Calls > 0 {
		running = "(SELECT count(*) FROM calls WHERE tool = $1 AND lease IS NOT NULL AND tenant = $2)"
	}
	return one(ctx, r, "count", func(l *state.QueueLoad) []any { return []any{&l.Offered, &l.Running, &l.Withholds} }, `SELECT
		(SELECT count(*) FROM calls WHERE tool = $1 AND tenant = $2 AND `+isCounted+`), `+running+`,
		(SELECT min(withheld_at) FROM calls WHERE tool = $1 AND tenant = $2 AND `+isWithheld+`) IS NOT NULL`, queue.Tool, queue.Tenant)
}

func queueLock(queue state.Queue) string { return "queue " + queue.Tool + "\n" + queue.Tenant }

// withhold takes out of a change's deliveries the offers that the window has no room for. Their calls must have been written.
func (tx *Tx) withhold(tenant string, window state.OfferWindow, deliveries []delivery.Delivery) (kept []delivery.Delivery, _ error) {
	byTool := map[string][]delivery.Delivery{}
	for _, d := range deliveries {
		if d.Offer == nil {
			kept = append(kept, d)
		} else {
			byTool[d.Offer.Tool] = append(byTool[d.Offer.Tool], d)
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(byTool)) {
		queue, offers := state.Queue{Tool: tool, Tenant: tenant}, byTool[tool]
		// Transactions that race may put a few offers too many into NATS, which is better than their waiting for each other.
		if window.Calls > 0 {
			tx.lockName(queueLock(queue))
		}
		load, err := tx.QueueLoad(tx.ctx, queue, window)
		if err != nil {
			return nil, err
		}
		room := min(window.Room(load), len(offers))
		if load.Withholds { // those come first
			room = 0
		}
		tx.updateOffered(offers[:room], "offer_counted = TRUE")
		tx.updateOffered(offers[room:], "withheld_at = coalesce(withheld_at, queued_at), queued_at = NULL")
		if kept = append(kept, offers[:room]...); room < len(offers) {
			tx.Withheld = append(tx.Withheld, queue)
		}
	}
	return kept, nil
}

// updateOffered leaves out a call that has left the queue again in the same change.
func (tx *Tx) updateOffered(offers []delivery.Delivery, assignments string) {
	ids := make([]string, len(offers))
	for i, d := range offers {
		ids[i] = d.Offer.Call
	}
	inChunks(ids, nil, func(places string, args []any) {
		tx.queue(statement{"UPDATE calls SET " + assignments + " WHERE id IN (" + places + ") AND state = 'queued'", args})
	})
}

// OfferWithheld commits offers of a queue's oldest withheld calls, as many as the window has room for.
func (s *Store) OfferWithheld(ctx context.Context, queue state.Queue, window state.OfferWindow) (deliveries []delivery.Delivery, err error) {
	// A call that is locked is about to change, and its transaction may be waiting for the queue.
	unlocked := ""
	if s.forUpdate != "" {
		unlocked = s.forUpdate + " SKIP LOCKED"
	}
	err = s.transact(ctx, func(t *txn) error {
		t.lockName(queueLock(queue))
		load, err := t.QueueLoad(t.ctx, queue, window)
		if err != nil || window.Room(load) == 0 {
			return err
		}
		calls, err := all(t.ctx, t.Reader, docColumn[call.Call], `WITH oldest AS MATERIALIZED (
				SELECT id FROM calls WHERE tool = $1 AND tenant = $2 AND `+isWithheld+` ORDER BY withheld_at, id LIMIT $3`+unlocked+`)
			UPDATE calls SET queued_at = $4, withheld_at = NULL, offer_counted = TRUE WHERE id IN (SELECT id FROM oldest) RETURNING doc`,
			queue.Tool, queue.Tenant, min(window.Room(load), deliveriesAtOnce), micros(t.Now))
		slices.SortFunc(calls, func(a, b call.Call) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.ID, b.ID)) })
		for _, c := range calls {
			deliveries = append(deliveries, delivery.OfferOf(c, t.Now))
		}
		deliveries = t.insertDeliveries(deliveries...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return deliveries, nil
}

// UncountOffer frees the place that a call's offer takes in its queue's window. The offer stays.
func (s *Store) UncountOffer(ctx context.Context, call string) error {
	// An offer that no worker can take comes back again and again, and needs a transaction only once.
	if counted, err := all(ctx, s.Reader, column[int], "SELECT 1 FROM calls WHERE id = $1 AND offer_counted", call); len(counted) == 0 {
		return err
	}
	return s.write(ctx, "UPDATE calls SET offer_counted = FALSE WHERE id = $1", call)
}

// Withholding lists the queues that have withheld calls.
func (r Reader) Withholding(ctx context.Context) ([]state.Queue, error) {
	return all(ctx, r, func(q *state.Queue) []any { return []any{&q.Tool, &q.Tenant} },
		"SELECT DISTINCT tool, tenant FROM calls WHERE "+isWithheld+" ORDER BY tool, tenant")
}

package record

import (
	"context"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/call"
)

// RedeliverAfter is how long a delivery belongs to the replica that committed or claimed it.
const RedeliverAfter = 5 * time.Second

// Delivery is something that must follow a commit: an offer, a signal or a webhook. It may be sent more than once.
type Delivery struct {
	ID      string   `json:"id"`
	Offer   *Offer   `json:"offer,omitempty"`
	Signal  *Signal  `json:"signal,omitempty"`
	Webhook *Webhook `json:"webhook,omitempty"`
}

// Webhook is news for one endpoint. It holds no content, so an erasure need not look for it.
type Webhook struct {
	Endpoint string         `json:"endpoint"`
	Type     string         `json:"type"`
	Time     time.Time      `json:"time"`
	Task     string         `json:"task"`
	Request  string         `json:"request,omitempty"`
	Code     contracts.Code `json:"code,omitempty"`
}

// Offer is an attempt to publish.
type Offer struct {
	contracts.Offer
	Tool  string `json:"tool"`
	Trace string `json:"trace,omitempty"`
}

// Signal wakes a task's workflow.
type Signal struct {
	Task    string     `json:"task"`
	Name    SignalName `json:"name"`
	Request string     `json:"request,omitempty"`
}

// SignalName says why a workflow is woken.
type SignalName string

// The signals.
const (
	SignalMessage  SignalName = "message"
	SignalDecision SignalName = "decision"
	SignalResult   SignalName = "result"
	SignalCancel   SignalName = "cancel"
)

// OfferOf returns the delivery that publishes a queued call.
func OfferOf(c call.Call, at time.Time) Delivery {
	return Delivery{Offer: &Offer{contracts.Offer{Call: c.ID, Attempt: c.NextAttempt(), QueuedAt: at}, c.Tool, c.Trace}}
}

// Deliver commits a delivery together with its cause.
func (tx *Tx) Deliver(d Delivery) { tx.outbox = append(tx.outbox, tx.insertDelivery(d)) }

func (t *txn) insertDelivery(d Delivery) Delivery {
	d.ID = NewID("out")
	t.exec("INSERT INTO outbox (id, due, doc) VALUES ($1, $2, $3)", d.ID, micros(t.Now.Add(RedeliverAfter)), encode(d))
	return d
}

// ClaimOverdue takes over deliveries that nobody has confirmed in time.
func (s *Store) ClaimOverdue(ctx context.Context) (overdue []Delivery, err error) {
	err = s.transact(ctx, func(t *txn) error {
		overdue, err = all(t.ctx, t.Reader, docColumn[Delivery], `UPDATE outbox SET due = $2
			WHERE due <= $1 AND id IN (SELECT id FROM outbox WHERE due <= $1 ORDER BY due LIMIT $3) RETURNING doc`,
			micros(t.Now), micros(t.Now.Add(RedeliverAfter)), 4*batch)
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

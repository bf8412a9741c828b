// Package relay sends what was committed to follow a commit, and runs the
// sweeps that find what a crash left behind.
package relay

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/record"
)

const (
	sweepEvery   = time.Second
	sweepTimeout = 10 * time.Second
	senders      = 16
	// A delivery that finds the queue full is not lost: it falls due in the outbox.
	queueLength = 4096
)

// Senders carry deliveries to the outside.
type Senders struct {
	Publish func(context.Context, delivery.Offer) error
	Signal  func(context.Context, delivery.Signal) error
	// Notify is given the delivery's id, which is the same in every try.
	Notify func(context.Context, string, delivery.Webhook) error
	// Slack brings a request's message up to date.
	Slack func(ctx context.Context, request string) error
	// Recheck tells a task that it has been handed a lock.
	Recheck func(ctx context.Context, task string) error
}

// Sweep is a background job that is repeated every second.
type Sweep struct {
	Name string
	Run  func(context.Context) error
}

// Relay sends each delivery at least once.
type Relay struct {
	store   *record.Store
	senders Senders
	// newQueue tells Run that there is a queue with no senders yet.
	newQueue chan struct{}

	mu sync.Mutex
	// queues has one for each destination, so that an outage of one holds up no other.
	queues  map[string]chan delivery.Delivery
	pending map[string]bool
	sent    []string
}

// New returns a relay. It sends nothing until [Relay.Run] is called.
func New(store *record.Store, to Senders) *Relay {
	return &Relay{store: store, senders: to, newQueue: make(chan struct{}, 1), queues: map[string]chan delivery.Delivery{}, pending: map[string]bool{}}
}

// Send takes deliveries that have been committed. It never blocks.
func (r *Relay) Send(deliveries []delivery.Delivery) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, next := range deliveries {
		queue := r.queueTo(destinationOf(next))
		if !r.pending[next.ID] && len(queue) < cap(queue) {
			r.pending[next.ID] = true
			queue <- next
		}
	}
}

func destinationOf(d delivery.Delivery) string {
	switch {
	case d.Offer != nil:
		return "NATS"
	case d.Webhook != nil:
		return "webhook " + d.Webhook.Endpoint
	case d.Slack != nil:
		return "Slack"
	case d.Handover != "":
		return "handover"
	}
	return "Temporal"
}

// queueTo needs the lock.
func (r *Relay) queueTo(destination string) chan delivery.Delivery {
	if r.queues[destination] == nil {
		r.queues[destination] = make(chan delivery.Delivery, queueLength)
		select {
		case r.newQueue <- struct{}{}:
		default:
		}
	}
	return r.queues[destination]
}

// Run sends and sweeps until ctx ends.
func (r *Relay) Run(ctx context.Context, sweeps ...Sweep) {
	var loops sync.WaitGroup
	for _, sweep := range append(sweeps, Sweep{"outbox", r.sweepOutbox}) {
		loops.Go(func() { repeat(ctx, sweep) })
	}
	for served := map[string]bool{}; ctx.Err() == nil; {
		r.mu.Lock()
		for destination, queue := range r.queues {
			for i := 0; i < senders && !served[destination]; i++ {
				loops.Go(func() { r.sendAll(ctx, queue) })
			}
			served[destination] = true
		}
		r.mu.Unlock()
		select {
		case <-r.newQueue:
		case <-ctx.Done():
		}
	}
	loops.Wait()
	if err := r.forgetSent(context.WithoutCancel(ctx)); err != nil {
		slog.WarnContext(ctx, "some deliveries will be sent again", "error", err)
	}
}

func (r *Relay) sendAll(ctx context.Context, queue <-chan delivery.Delivery) {
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-queue:
			err := r.send(ctx, next)
			if err != nil {
				slog.DebugContext(ctx, "a delivery failed, and will be retried", "error", err)
			}
			r.mu.Lock()
			delete(r.pending, next.ID)
			if err == nil {
				r.sent = append(r.sent, next.ID)
			}
			r.mu.Unlock()
		}
	}
}

func (r *Relay) send(ctx context.Context, next delivery.Delivery) error {
	if next.Webhook != nil {
		return r.sendWebhook(ctx, next.ID, *next.Webhook)
	}
	if next.Slack != nil {
		return r.sendToSlack(ctx, next.ID, *next.Slack)
	}
	ctx, cancel := context.WithTimeout(ctx, delivery.RetryAfter)
	defer cancel()
	switch {
	case next.Offer != nil:
		return r.senders.Publish(ctx, *next.Offer)
	case next.Signal != nil:
		return r.senders.Signal(ctx, *next.Signal)
	case next.Handover != "":
		return r.senders.Recheck(ctx, next.Handover)
	}
	return errors.New("the delivery is for a newer replica to send")
}

// sweepOutbox forgets what was sent in one commit, rather than in one for each, and takes over what is overdue.
func (r *Relay) sweepOutbox(ctx context.Context) error {
	if err := r.forgetSent(ctx); err != nil {
		return err
	}
	overdue, err := r.store.ClaimOverdue(ctx)
	r.Send(overdue)
	return err
}

func (r *Relay) forgetSent(ctx context.Context) error {
	r.mu.Lock()
	sent := r.sent
	r.sent = nil
	r.mu.Unlock()
	if len(sent) == 0 {
		return nil
	}
	return r.store.Delivered(ctx, sent)
}

// repeat logs only the first failure in a row, since an outage would fill the log.
func repeat(ctx context.Context, sweep Sweep) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(sweepEvery):
		}
		sweeping, cancel := context.WithTimeout(ctx, sweepTimeout)
		err := sweep.Run(sweeping)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			slog.WarnContext(ctx, "a sweep is failing", "sweep", sweep.Name, "error", err)
		}
		failing = err != nil
	}
}

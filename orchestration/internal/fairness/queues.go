package fairness

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Queues lets tenants take turns at each tool. Workers pull a tool's offers in order, so only a few
// of each tenant's are in NATS. Its other calls are withheld in the record, and offered as those start.
//
// All that it decides from is in the record and in NATS, so any replica can refill any queue.
type Queues struct {
	gate   *Gate
	record *record.Store
	send   func([]delivery.Delivery)
	// unpulled counts the offers of a tool that no worker has pulled yet.
	unpulled func(ctx context.Context, tool string) (int, error)
	due      *dueQueues

	// active is not the gate's, whose lock transactions wait for with a connection in hand.
	activeMu sync.Mutex
	active   activeTasks
}

// NewQueues returns one replica's. It refills none until [Queues.Run] is called.
func NewQueues(gate *Gate, store *record.Store, send func([]delivery.Delivery), unpulled func(context.Context, string) (int, error)) *Queues {
	return &Queues{gate: gate, record: store, send: send, unpulled: unpulled, due: newDueQueues(), active: activeTasks{most: gate.limits.ActiveTasks}}
}

// Window returns that for the offers of a task's change. It is nil where there are no tenants.
func (q *Queues) Window(tenant string) *state.OfferWindow {
	if !q.gate.shares(tenant) {
		return nil
	}
	return new(q.gate.limits.window(tenant, offersAtOnce))
}

// Committed notes the queues in which a change has withheld calls, or made room.
func (q *Queues) Committed(outcome lifecycle.Outcome, withheld []state.Queue) {
	if outcome.Window == nil {
		return
	}
	// The last call on offer may have started meanwhile, with nothing yet to follow it.
	for _, queue := range withheld {
		q.due.add(queue, 0)
	}
	for _, step := range outcome.Transitions {
		queue := state.Queue{Tool: step.Before.Tool, Tenant: outcome.Task.Tenant}
		if step.Before.WaitsForWorker() && step.After.State == call.Running {
			q.due.add(queue, 1)
		} else if madeRoom(step, outcome.Window.Calls > 0) {
			q.due.add(queue, 0)
		}
	}
}

// PassedOver is for a call that a worker has had to hand back although it had room. It must not hold up the calls behind it.
func (q *Queues) PassedOver(ctx context.Context, call string) error {
	if !q.gate.hasTenants.Load() {
		return nil
	}
	return q.record.UncountOffer(ctx, call)
}

// Delayed is [Queues.PassedOver] for a call that will soon start. Under running_calls it keeps its place, or it would run beside the one that took that.
func (q *Queues) Delayed(ctx context.Context, tenant, call string) error {
	if q.gate.limits.of(tenant).RunningCalls != nil {
		return nil
	}
	return q.PassedOver(ctx, call)
}

// Run refills queues as they fall due, until ctx ends.
func (q *Queues) Run(ctx context.Context) {
	q.due.serve(ctx, func(queue state.Queue, starts int) {
		if err := q.refill(ctx, queue, starts); err != nil {
			slog.DebugContext(ctx, "a queue could not be refilled, and is left to the sweep", "tool", queue.Tool, "error", err)
		}
	})
}

// Sweep refills the queues that no start will: after a crash, a cancel or a time-out.
// It counts as one start, so a queue moves on whenever its tool's workers have nothing to pull.
func (q *Queues) Sweep(ctx context.Context) error {
	queues, err := q.record.Withholding(ctx)
	for _, queue := range queues {
		q.gate.shares(queue.Tenant)
		err = errors.Join(err, q.refill(ctx, queue, 1))
	}
	return err
}

func (q *Queues) refill(ctx context.Context, queue state.Queue, starts int) error {
	window := q.gate.limits.window(queue.Tenant, offersOfABacklog)
	load, err := q.record.QueueLoad(ctx, queue, window)
	if err != nil || !load.Withholds {
		return err
	}
	if starts > 0 {
		// If NATS cannot say, the fewest will do.
		if unpulled, err := q.unpulled(ctx, queue.Tool); err == nil {
			window.Offers = offersFor(load, starts, unpulled)
		}
	}
	if window.Room(load) == 0 {
		return nil
	}
	if crowds, err := q.crowds(ctx, queue.Tenant); crowds || err != nil {
		return err
	}
	offers, err := q.record.OfferWithheld(ctx, queue, window)
	q.send(offers)
	return err
}

// crowds reports whether a tenant's backlog must rest. Each result wakes a task, and with a slow model those would take every place in the orchestrators.
func (q *Queues) crowds(ctx context.Context, tenant string) (bool, error) {
	q.activeMu.Lock()
	defer q.activeMu.Unlock()
	if now := time.Now(); q.active.isStale(now) || q.active.crowds(tenant) {
		if err := q.active.recount(ctx, q.record.Reader, true, now); err != nil {
			return false, err
		}
	}
	return q.active.crowds(tenant), nil
}

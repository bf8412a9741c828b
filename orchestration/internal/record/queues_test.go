package record

import (
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/state"
)

// enqueue gives a new task calls in a queue, and returns them, with those that are offered at once.
func (f fixture) enqueue(queue state.Queue, window state.OfferWindow, count int) (calls []call.Call, offered []string) {
	assert.NoError(f, f.Create(f.Context(), state.Task{ID: NewID("task"), Tenant: queue.Tenant}, func(tx *Tx) error {
		changes := state.Changes{Task: tx.Task, Window: &window}
		for range count {
			queued := call.Call{ID: NewID("call"), Task: tx.Task.ID, Tool: queue.Tool, State: call.Queued, Since: tx.Now}
			calls = append(calls, queued)
			changes.Calls = append(changes.Calls, state.ChangedCall{Call: queued, New: true})
			changes.Deliveries = append(changes.Deliveries, delivery.OfferOf(queued, tx.Now))
		}
		err := tx.Write(changes)
		offered = offeredCalls(tx.Deliveries)
		return err
	}))
	return calls, offered
}

func offeredCalls(deliveries []delivery.Delivery) (ids []string) {
	for _, d := range deliveries {
		ids = append(ids, d.Offer.Call)
	}
	return ids
}

func (f fixture) moveCall(c call.Call, to call.State) {
	if c.State = to; to == call.Running {
		c.Lease = Now()
	}
	require.NoError(f, f.Update(f.Context(), c.Task, func(tx *Tx) error {
		tx.SaveCall(c)
		return nil
	}))
}

func callsAreWithheldInOrder(f fixture) {
	ctx, acme, none, window := f.Context(), state.Queue{Tool: "mail", Tenant: "acme"}, state.Queue{Tool: "mail"}, state.OfferWindow{Offers: 2}
	calls, offered := f.enqueue(acme, window, 6)
	assert.Equal(f, []string{calls[0].ID, calls[1].ID}, offered)
	_, offered = f.enqueue(none, window, 3)
	assert.Len(f, offered, 2, "each queue has its own window")
	assert.Equal(f, []state.Queue{none, acme}, must(f.Withholding(ctx)))
	assert.Equal(f, 9, must(f.Load(ctx, "mail")).Queued)
	assert.Len(f, must(f.Requeue(ctx, "mail", Now().Add(delivery.RetryAfter))), 4, "a withheld call has no offer to lose")
	assert.Empty(f, must(f.OfferWithheld(ctx, acme, window)))

	f.moveCall(calls[0], call.Running)
	f.moveCall(calls[2], call.Ended)
	f.moveCall(calls[3], call.Queued)
	assert.Equal(f, state.QueueLoad{Offered: 1, Withholds: true}, must(f.QueueLoad(ctx, acme, window)))
	last, offered := f.enqueue(acme, window, 1)
	assert.Empty(f, offered, "a new call does not pass those that are withheld")
	assert.Equal(f, []string{calls[3].ID}, offeredCalls(must(f.OfferWithheld(ctx, acme, window))))

	require.NoError(f, f.UncountOffer(ctx, calls[1].ID))
	assert.Equal(f, []string{calls[4].ID}, offeredCalls(must(f.OfferWithheld(ctx, acme, window))))
	assert.Equal(f, []string{calls[5].ID, last[0].ID}, offeredCalls(must(f.OfferWithheld(ctx, acme, state.OfferWindow{Offers: 100}))))
	assert.Equal(f, []state.Queue{none}, must(f.Withholding(ctx)))
}

func aCapOnRunningCallsHoldsInARace(f fixture) {
	acme, window := state.Queue{Tool: "mail", Tenant: "acme"}, state.OfferWindow{Offers: 100, Calls: 5}
	running, _ := f.enqueue(acme, window, 1)
	f.moveCall(running[0], call.Running)
	var offers atomic.Int64
	atOnce(12, func(int) {
		_, offered := f.enqueue(acme, window, 1)
		offers.Add(int64(len(offered)))
	})
	assert.EqualValues(f, 4, offers.Swap(0))

	f.moveCall(running[0], call.Ended)
	atOnce(12, func(int) { offers.Add(int64(len(must(f.OfferWithheld(f.Context(), acme, window))))) })
	assert.EqualValues(f, 1, offers.Load())
}

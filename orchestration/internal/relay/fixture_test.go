package relay

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
)

// fixture is a real record in virtual time, and test doubles for NATS, Temporal and a webhook's receiver.
type fixture struct {
	*testing.T
	store                    *record.Store
	nats, temporal, receiver *destination
}

func inVirtualTime(t *testing.T, test func(fixture)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		store, err := record.Open(t.Context(), "sqlite:"+filepath.Join(t.TempDir(), "callyard.db"))
		require.NoError(t, err)
		t.Cleanup(func() { _ = store.Close() })
		began := time.Now()
		test(fixture{t, store, &destination{began: began}, &destination{began: began}, &destination{began: began}})
	})
}

// start runs a relay until stop is called or the test ends.
func (f fixture) start(sweeps ...Sweep) (_ *Relay, stop func()) {
	relay := New(f.store, Senders{
		Publish: func(ctx context.Context, offer delivery.Offer) error { return f.nats.receive(ctx, offer.Tool) },
		Signal:  func(ctx context.Context, signal delivery.Signal) error { return f.temporal.receive(ctx, signal.Task) },
		Notify:  func(ctx context.Context, id string, _ delivery.Webhook) error { return f.receiver.receive(ctx, id) },
		Slack:   f.receiver.receive,
	})
	ctx, cancel := context.WithCancel(f.Context())
	var running sync.WaitGroup
	running.Go(func() { relay.Run(ctx, sweeps...) })
	stop = func() {
		cancel()
		running.Wait()
	}
	f.Cleanup(stop)
	return relay, stop
}

// commit puts deliveries in the outbox, as a change of a task does.
func (f fixture) commit(deliveries ...delivery.Delivery) (committed []delivery.Delivery) {
	require.NoError(f, f.store.Create(f.Context(), state.Task{ID: record.NewID("task")}, func(tx *record.Tx) error {
		err := tx.Write(state.Changes{Task: tx.Task, Deliveries: deliveries})
		committed = tx.Deliveries
		return err
	}))
	return committed
}

// left returns what is still in the outbox. No relay may be running.
func (f fixture) left() []delivery.Delivery {
	pass(2 * lastWebhookRetry)
	overdue, err := f.store.ClaimOverdue(f.Context())
	require.NoError(f, err)
	return overdue
}

// pass lets virtual time go by, and all that falls due in it happen.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func offer() delivery.Delivery  { return delivery.Delivery{Offer: &delivery.Offer{Tool: "refund"}} }
func signal() delivery.Delivery { return delivery.Delivery{Signal: &delivery.Signal{Task: "task_1"}} }

func webhook(age time.Duration) delivery.Delivery {
	return delivery.Delivery{Webhook: &delivery.Webhook{Time: time.Now().Add(-age)}}
}

// destination notes each try, and succeeds unless it has been given another behaviour.
type destination struct {
	began time.Time

	mu        sync.Mutex
	behaviour func(context.Context) error
	names     []string
	seconds   []int
}

func refuses(context.Context) error { return errors.New("refused") }

func hangs(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func (d *destination) set(behaviour func(context.Context) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.behaviour = behaviour
}

func (d *destination) receive(ctx context.Context, name string) error {
	d.mu.Lock()
	d.names, d.seconds = append(d.names, name), append(d.seconds, int(time.Since(d.began).Seconds()))
	behaviour := d.behaviour
	d.mu.Unlock()
	if behaviour == nil {
		return nil
	}
	return behaviour(ctx)
}

// triedAt returns the time of each try, in seconds since the test began.
func (d *destination) triedAt() []int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.seconds)
}

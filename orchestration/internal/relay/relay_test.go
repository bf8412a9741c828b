package relay

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/orchestration/internal/delivery"
)

func TestADeliveryIsSentAtOnceAndThenForgotten(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		relay, stop := f.start()
		committed := f.commit(offer(), signal(), webhook(0))
		relay.Send(committed)
		pass(time.Minute)
		stop()
		for to, name := range map[*destination]string{f.nats: "refund", f.temporal: "task_1", f.receiver: committed[2].ID} {
			assert.Equal(f, []int{0}, to.triedAt(), name)
			assert.Equal(f, []string{name}, to.names)
		}
		assert.Empty(f, f.left())
	})
}

func TestAStopForgetsWhatWasSentAndKeepsTheRest(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		f.temporal.set(hangs)
		relay, stop := f.start()
		committed := f.commit(offer(), signal())
		relay.Send(committed)
		pass(0)
		stop()
		assert.Equal(f, committed[1:], f.left())
	})
}

func TestAFailedDeliveryIsRetriedUntilItArrives(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		f.nats.set(refuses)
		relay, stop := f.start()
		relay.Send(f.commit(offer()))
		pass(12 * time.Second)
		f.nats.set(nil)
		pass(time.Minute)
		stop()
		assert.Equal(f, []int{0, 5, 10, 15}, f.nats.triedAt())
		assert.Empty(f, f.left())
	})
}

func TestOneReplicaTakesOverWhatADeadOneCommitted(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		f.start()
		f.start()
		f.commit(offer(), signal(), webhook(0))
		pass(time.Minute)
		for _, to := range []*destination{f.nats, f.temporal, f.receiver} {
			assert.Equal(f, []int{5}, to.triedAt())
		}
	})
}

func TestADeliveryThatIsOnItsWayIsNotQueuedAgain(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		f.temporal.set(hangs)
		relay, _ := f.start()
		committed := f.commit(signal())
		relay.Send(committed)
		pass(time.Second)
		relay.Send(committed)
		pass(time.Second)
		assert.Equal(f, []int{0}, f.temporal.triedAt())
	})
}

func TestAnOutageOfTwoDestinationsDoesNotHoldUpTheThird(t *testing.T) {
	for working, name := range []string{"NATS", "Temporal", "a receiver"} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(f fixture) {
				all, kinds := []*destination{f.nats, f.temporal, f.receiver}, []delivery.Delivery{offer(), signal(), webhook(0)}
				relay, _ := f.start()
				for i, to := range all {
					if i != working {
						to.set(hangs)
						relay.Send(f.commit(slices.Repeat(kinds[i:i+1], 2*senders)...))
					}
				}
				relay.Send(f.commit(kinds[working]))
				pass(0)
				assert.Equal(f, []int{0}, all[working].triedAt())
			})
		})
	}
}

func TestWhatFindsTheQueueFullComesLaterFromTheOutbox(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		recovered := make(chan struct{})
		f.nats.set(func(context.Context) error {
			<-recovered
			return nil
		})
		committed := f.commit(slices.Repeat([]delivery.Delivery{offer()}, senders+queueLength+1)...)
		relay, _ := f.start()
		relay.Send(committed[:senders])
		pass(0)
		relay.Send(committed[senders:])
		close(recovered)
		pass(0)
		assert.Len(f, f.nats.triedAt(), len(committed)-1)
		pass(time.Minute)
		assert.Len(f, f.nats.triedAt(), len(committed))
	})
}

func TestADeliveryOfAnUnknownKindIsLeftForANewerReplica(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		relay, stop := f.start()
		committed := f.commit(delivery.Delivery{})
		relay.Send(committed)
		pass(time.Minute)
		stop()
		assert.Equal(f, committed, f.left())
	})
}

func TestASweepThatFailsOrHangsIsRepeatedAndHoldsUpNoOther(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		failing, hanging := &destination{began: time.Now(), behaviour: refuses}, &destination{began: time.Now(), behaviour: hangs}
		f.start(
			Sweep{"hanging", func(ctx context.Context) error { return hanging.receive(ctx, "") }},
			Sweep{"failing", func(ctx context.Context) error { return failing.receive(ctx, "") }},
		)
		pass(12 * time.Second)
		assert.Len(f, failing.triedAt(), 12)
		assert.Equal(f, []int{1, 12}, hanging.triedAt())
	})
}

func TestSignalsWithOneIDWaitAsOne(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		overdue := signal()
		overdue.ID = "overdue_task_1"
		for range 3 {
			f.commit(overdue)
		}
		assert.Len(f, f.left(), 1)
	})
}

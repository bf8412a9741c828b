package relay

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/orchestration/internal/delivery"
)

func TestAWebhookBacksOffAndKeepsItsID(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		f.receiver.set(refuses)
		relay, _ := f.start()
		committed := f.commit(webhook(0))
		relay.Send(committed)
		pass(time.Minute)
		assert.Equal(f, []int{0, 1, 2, 4, 8, 16, 32}, f.receiver.triedAt())
		assert.Equal(f, []string{committed[0].ID}, slices.Compact(f.receiver.names))
	})
}

func TestAnOldWebhookIsTriedEveryHour(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		f.receiver.set(refuses)
		relay, stop := f.start()
		relay.Send(f.commit(webhook(24 * time.Hour)))
		pass(0)
		stop() // which spares the test an hour of sweeps
		pass(59 * time.Minute)
		f.start()
		pass(2 * time.Minute)
		assert.Equal(f, []int{0, 3600}, f.receiver.triedAt())
	})
}

func TestAWebhookIsGivenUpAfterThreeDays(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		f.receiver.set(refuses)
		relay, stop := f.start()
		committed := f.commit(webhook(71*time.Hour), webhook(73*time.Hour))
		relay.Send(committed)
		pass(0)
		stop()
		assert.Len(f, f.receiver.triedAt(), 2)
		if left := f.left(); assert.Len(f, left, 1) {
			assert.Equal(f, committed[0].ID, left[0].ID)
		}
	})
}

func TestASlowReceiverGetsNoSecondCopyFromAnotherReplica(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		f.receiver.set(hangs)
		relay, _ := f.start()
		f.start()
		relay.Send(f.commit(webhook(0)))
		pass(35 * time.Second)
		assert.Equal(f, []int{0, 30}, f.receiver.triedAt(), "the first try times out after 15 s, and the next is as long again in coming")
	})
}

func TestAnEndpointThatHangsHoldsUpNoOther(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		f.receiver.set(hangs)
		relay, _ := f.start()
		relay.Send(f.commit(slices.Repeat([]delivery.Delivery{webhook(0)}, 2*senders)...))
		pass(0)
		healthy := webhook(0)
		healthy.Webhook.Endpoint = "healthy"
		committed := f.commit(healthy)
		relay.Send(committed)
		pass(0)
		assert.Len(f, f.receiver.triedAt(), senders+1)
		assert.Contains(f, f.receiver.names, committed[0].ID)
	})
}

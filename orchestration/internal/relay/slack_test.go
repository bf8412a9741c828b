package relay

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/delivery"
)

func TestSlackIsTriedAgainNoSoonerThanItSaysAndForThreeDays(t *testing.T) {
	inVirtualTime(t, func(f fixture) {
		f.receiver.set(func(context.Context) error { return &contracts.Error{RetryAfter: 30 * time.Second} })
		relay, stop := f.start()
		committed := f.commit(delivery.ToSlack("req_new", time.Now()), delivery.ToSlack("req_old", time.Now().Add(-73*time.Hour)))
		relay.Send(committed)
		pass(70 * time.Second)
		stop()
		assert.Equal(f, []int{0, 0, 30, 60}, f.receiver.triedAt())
		if left := f.left(); assert.Len(f, left, 1) {
			assert.Equal(f, committed[0].ID, left[0].ID)
		}
	})
}

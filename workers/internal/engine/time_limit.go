package engine

import (
	"context"
	"sync"
	"time"
)

// timeLimit is a context with a time-out that can stand still. When that is over, its cause is [context.DeadlineExceeded].
type timeLimit struct {
	context.Context
	timer *time.Timer

	mu       sync.Mutex
	deadline time.Time
}

type limitKey struct{}

// withTimeout gives a tool that asks one timeLimit, however often it is called, and any other tool a plain deadline.
func (t Tool) withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if !t.asks {
		return context.WithTimeout(ctx, timeout)
	} else if limitOf(ctx) != nil {
		return context.WithCancel(ctx)
	}
	limit := &timeLimit{deadline: time.Now().Add(timeout)}
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, limitKey{}, limit))
	limit.Context, limit.timer = ctx, time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) })
	return limit, func() {
		limit.timer.Stop()
		cancel(nil)
	}
}

func limitOf(ctx context.Context) *timeLimit {
	limit, _ := ctx.Value(limitKey{}).(*timeLimit)
	return limit
}

// Deadline has none while the time stands still.
func (l *timeLimit) Deadline() (time.Time, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.deadline, !l.deadline.IsZero()
}

// pause stops the time until resume is called. Pauses must not overlap.
func (l *timeLimit) pause() (resume func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer.Stop()
	left := time.Until(l.deadline)
	l.deadline = time.Time{}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.deadline = time.Now().Add(left)
		l.timer.Reset(left)
	}
}

// timeLeft is what remains of the time-out of a context from withTimeout.
func timeLeft(ctx context.Context, timeout time.Duration) time.Duration {
	if deadline, running := ctx.Deadline(); running {
		return time.Until(deadline)
	}
	return timeout
}

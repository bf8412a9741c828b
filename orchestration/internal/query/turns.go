package query

import (
	"context"
	"sync"
)

// turns lets one caller at a time go on for each key, in the order in which they came.
type turns struct {
	mu    sync.Mutex
	lines map[string]*line
}

type line struct {
	turn    chan struct{}
	callers int
}

func (t *turns) await(ctx context.Context, key string) (done func(), err error) {
	l := t.count(key, +1)
	select {
	case l.turn <- struct{}{}:
		return func() {
			<-l.turn
			t.count(key, -1)
		}, nil
	case <-ctx.Done():
		t.count(key, -1)
		return nil, ctx.Err()
	}
}

func (t *turns) count(key string, callers int) *line {
	t.mu.Lock()
	defer t.mu.Unlock()
	l := t.lines[key]
	if l == nil {
		l = &line{turn: make(chan struct{}, 1)}
		t.lines[key] = l
	}
	if l.callers += callers; l.callers == 0 {
		delete(t.lines, key)
	}
	return l
}

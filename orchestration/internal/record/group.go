package record

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// maxGroupTime bounds how long a transaction's commit is put off for those behind it.
const maxGroupTime = 10 * time.Millisecond

// groupWriter is SQLite's one writer. Transactions that queue up run as savepoints
// of one, and so share its sync. None of them returns before that has ended.
type groupWriter struct {
	db     transaction
	queued atomic.Int32

	mu   sync.Mutex
	open *group
}

type group struct {
	began time.Time
	// err, once ended is closed, says that nothing of the group was committed.
	err   error
	ended chan struct{}
}

func (w *groupWriter) atomically(ctx context.Context, work job) error {
	joined, err := w.join(ctx, work)
	if joined == nil {
		return err
	}
	// Even a refusal waits, since it may rest on what the group has written.
	<-joined.ended
	return cmp.Or(joined.err, err)
}

func (w *groupWriter) join(ctx context.Context, work job) (joined *group, err error) {
	w.queued.Add(1)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queued.Add(-1)
	if w.open == nil {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := w.run("BEGIN IMMEDIATE"); err != nil {
			return nil, err
		}
		w.open = &group{began: time.Now(), ended: make(chan struct{})}
	}
	joined = w.open
	var succeeded, private bool
	defer func() { w.leave(succeeded, private) }() // also if work panics
	if joined.err = w.run("SAVEPOINT work"); joined.err == nil {
		private, err = work(w.db)
		succeeded = err == nil
	}
	return joined, err
}

// leave ends a savepoint, and the group too unless somebody is queued who will.
func (w *groupWriter) leave(succeeded, private bool) {
	g := w.open
	if !succeeded {
		g.err = errors.Join(g.err, w.run("ROLLBACK TO work"))
	}
	// After some faults, such as a full disk, SQLite has rolled everything back. Then this fails.
	g.err = errors.Join(g.err, w.run("RELEASE work"))
	if g.err != nil || private || w.queued.Load() == 0 || time.Since(g.began) >= maxGroupTime {
		w.end()
	}
}

// end commits the open group, unless it has failed.
func (w *groupWriter) end() {
	g := w.open
	if g.err == nil {
		g.err = w.run("COMMIT")
	}
	if g.err != nil {
		_ = w.run("ROLLBACK")
	}
	w.open = nil
	close(g.ended)
}

// betweenGroups runs work while no transaction is open.
func (w *groupWriter) betweenGroups(work func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open != nil {
		w.end()
	}
	work()
}

func (w *groupWriter) run(statement string) error {
	_, err := w.db.ExecContext(context.Background(), statement)
	return err
}

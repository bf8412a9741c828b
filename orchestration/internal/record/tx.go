package record

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"
)

// timeout ends a transaction or a query whose connection has gone silent.
const timeout = 20 * time.Second

// txn is a transaction. Its writes return no error: the first one that fails
// stops the rest, and fails the commit.
type txn struct {
	Reader
	// Now is the time of everything in the transaction, taken once its lock is held.
	Now time.Time

	ctx    context.Context
	inside transaction
	// lockByName is as in [Store].
	lockByName string
	err        error
	// addsVersion keeps the transaction private: readers cache a version, and after a failed commit its number is used again.
	addsVersion bool
}

// transact is not ended by its caller's context: a commit is quick, and it is
// better finished than left in doubt.
func (s *Store) transact(ctx context.Context, work func(*txn) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	s.transactions.Add(1)
	return s.atomically(ctx, func(db transaction) (bool, error) {
		t := &txn{Reader: Reader{db, s.shared}, inside: db, Now: Now(), ctx: ctx, lockByName: s.lockByName}
		err := work(t)
		return t.addsVersion, cmp.Or(t.err, err)
	})
}

// transactPastDeadlocks is for work that can run again. A change takes the locks of totals and lines
// in one order, but it may learn late that it needs another, and PostgreSQL then rolls one of two back.
func (s *Store) transactPastDeadlocks(ctx context.Context, work func(*txn) error) (err error) {
	const tries = 3
	for range tries {
		if err = s.transact(ctx, work); !isDeadlock(err) {
			break
		}
	}
	return err
}

// Now is the time, as exactly as it is stored.
func Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// Context is the context for reads inside the transaction.
func (t *txn) Context() context.Context { return t.ctx }

// exec returns the number of rows changed.
func (t *txn) exec(query string, args ...any) (changed int64) { return t.send(statement{query, args}) }

// send is exec for several statements.
func (t *txn) send(statements ...statement) (changed int64) {
	if t.err == nil {
		t.statements.Add(int64(len(statements)))
		changed, t.err = t.inside.send(t.ctx, statements...)
	}
	return changed
}

// queue is send without the wait for an answer.
func (t *txn) queue(statements ...statement) {
	if t.err == nil {
		t.statements.Add(int64(len(statements)))
		t.err = t.inside.queue(t.ctx, statements...)
	}
}

// write runs one statement as a transaction of its own.
func (s *Store) write(ctx context.Context, query string, args ...any) error {
	return s.transact(ctx, func(t *txn) error {
		t.queue(statement{query, args})
		return nil
	})
}

// lock holds a named lock until the transaction ends, and returns the time that is stored with it.
func (t *txn) lock(name string) (time.Time, error) {
	stored, err := one(t.ctx, t.Reader, "lock", column[sql.NullInt64], `INSERT INTO gates (name) VALUES ($1)
		ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING opens_at`, name)
	return time.UnixMicro(stored.Int64), errors.Join(t.err, err)
}

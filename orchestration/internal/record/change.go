package record

import (
	"context"
	"crypto/rand"

	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Tx is a transaction under one task's lock.
type Tx struct {
	*txn
	// Task is as it was when the lock was taken.
	Task state.Task
	// Deliveries are those that [Tx.Write] has put in the outbox.
	Deliveries []delivery.Delivery

	isNew bool
	// checkpoints says that the database keeps erased bytes until a checkpoint.
	checkpoints bool
	// storedTask is the doc in the task's row, or "" while it has none.
	storedTask string
}

// Create runs work for a new task, which is stored by [Tx.Write].
func (s *Store) Create(ctx context.Context, task state.Task, work func(*Tx) error) error {
	return s.transactPastDeadlocks(ctx, func(t *txn) error { return work(newTaskTx(t, task)) })
}

// Update runs work under the task's lock. If work fails, nothing has changed.
func (s *Store) Update(ctx context.Context, id string, work func(*Tx) error) error {
	return s.transactPastDeadlocks(ctx, func(t *txn) error {
		task, err := one(t.ctx, t.Reader, "task", taskFields, selectTask+" WHERE id = $1"+s.forUpdate, id)
		if err != nil {
			return err
		}
		t.Now = now() // the lock may have been a while coming
		return work(&Tx{txn: t, Task: task, storedTask: encode(task), checkpoints: s.checkpoint != nil})
	})
}

// Beside returns the same transaction for a new task, which is stored by its own [Tx.Write].
func (tx *Tx) Beside(task state.Task) *Tx { return newTaskTx(tx.txn, task) }

func newTaskTx(t *txn, task state.Task) *Tx {
	task.CreatedAt, task.Salt = t.Now, rand.Text()
	return &Tx{txn: t, Task: task, isNew: true}
}

// LoadOpen returns the task with all that it has under way.
func (tx *Tx) LoadOpen() (state.Open, error) {
	if tx.isNew {
		return state.Open{Task: tx.Task}, nil
	}
	return tx.OpenState(tx.ctx, tx.Task)
}

// OpenState adds to a task all that it has under way.
func (r Reader) OpenState(ctx context.Context, task state.Task) (open state.Open, err error) {
	open.Task = task
	if open.Calls, err = all(ctx, r, callFields, selectCall+" WHERE task = $1 AND state <> 'ended' ORDER BY id", task.ID); err != nil {
		return open, err
	}
	// By id, so that outside a transaction too each call finds its request.
	var ids []string
	for _, c := range open.Calls {
		if c.Request != "" {
			ids = append(ids, c.Request)
		}
	}
	open.Requests, err = r.requestsByID(ctx, ids)
	return open, err
}

// Write stores what an input has changed.
func (tx *Tx) Write(changes state.Changes) error {
	task := changes.Task
	events := tx.chain(&task, changes.Events)
	tx.saveTask(task)
	for _, event := range events {
		tx.insertEvent(event)
	}
	for _, changed := range changes.Calls {
		tx.SaveCall(changed)
		tx.saveUndoCall(task, changed.Call)
	}
	for _, request := range changes.Requests {
		tx.saveRequest(request)
	}
	for _, place := range changes.Places {
		tx.savePlace(place)
	}
	for _, key := range changes.CallbackKeys {
		tx.saveCallbackKey(key)
	}
	tx.saveEntries(changes.Entries)
	for _, d := range changes.Deliveries {
		tx.Deliveries = append(tx.Deliveries, tx.insertDelivery(d))
	}
	if changes.Erase {
		return tx.erase(task)
	}
	for call, run := range changes.Runs {
		tx.exec("INSERT INTO runs (call_id, doc) VALUES ($1, $2) ON CONFLICT (call_id) DO UPDATE SET doc = excluded.doc", call, encode(run))
	}
	for call, result := range changes.Results {
		tx.exec("INSERT INTO results (call_id, result) VALUES ($1, $2)", call, []byte(result))
	}
	if changes.Canned != nil {
		tx.exec("INSERT INTO canned_results (task, doc) VALUES ($1, $2)", task.ID, encode(*changes.Canned))
	}
	for tool, at := range changes.NextStarts {
		tx.exec("UPDATE gates SET opens_at = $2 WHERE name = $1", toolLock(tool), micros(at))
	}
	return tx.err
}

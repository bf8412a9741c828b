package record

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"callyard.dev/callyard/orchestration/internal/activity"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// Tx is a transaction under one task's lock.
type Tx struct {
	*txn
	// Task is as it was when the lock was taken.
	Task state.Task
	// Deliveries are those that [Tx.Write] has put in the outbox.
	Deliveries []delivery.Delivery
	// Withheld has the queues in which it has withheld an offer instead.
	Withheld []state.Queue

	isNew bool
	// checkpoints says that the database keeps erased bytes until a checkpoint.
	checkpoints bool
	stored      storedTask
}

// Create runs work for a new task, which is stored by [Tx.Write].
func (s *Store) Create(ctx context.Context, task state.Task, work func(*Tx) error) error {
	if !tenancy.Of(ctx).Reaches(task.Tenant) {
		return fmt.Errorf("a task of the tenant %q is outside the caller's scope", task.Tenant)
	}
	return s.transactPastDeadlocks(tenancy.All(ctx), func(t *txn) error { return work(newTaskTx(t, task)) })
}

var errOtherTask = errors.New("its row holds another task")

// Update runs work under the task's lock. If work fails, nothing has changed.
//
// The task must be within the context's scope. Under its lock there is no scope, so the rules read the same whoever gives the input.
func (s *Store) Update(ctx context.Context, id string, work func(*Tx) error) error {
	which, args := " WHERE id = $1", []any{id}
	if scope := tenancy.Of(ctx); scope.Unidentified {
		return errors.New("a task was to be changed before the caller was identified")
	} else if scope.Confined {
		which, args = " WHERE tenant = $1 AND id = $2", []any{scope.Tenant, id}
	}
	return s.transactPastDeadlocks(tenancy.All(ctx), func(t *txn) error {
		task, err := one(t.ctx, t.Reader, "task", taskFields, selectTask+which+s.forUpdate, args...)
		if err != nil {
			return err
		}
		if task.ID != id { // what follows would be done to that other task
			return fmt.Errorf("%s: %w", id, errOtherTask)
		}
		t.Now = Now() // the lock may have been a while coming
		return work(&Tx{txn: t, Task: task, stored: asStored(task), checkpoints: s.checkpoint != nil})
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
	open.Requests, err = r.awaitedBy(ctx, open.Calls)
	return open, err
}

// OpenStates is OpenState for a page of tasks, in a few queries. The calls lack their arguments.
func (r Reader) OpenStates(ctx context.Context, tasks []state.Task) (states []state.Open, err error) {
	ids := make([]string, len(tasks))
	for i, task := range tasks {
		ids[i] = task.ID
	}
	var calls []call.Call
	inChunks(ids, nil, func(places string, args []any) {
		found, failed := all(ctx, r, callFields, selectWithoutArguments+" WHERE task IN ("+places+") AND state <> 'ended' ORDER BY task, id", args...)
		calls, err = append(calls, found...), cmp.Or(err, failed)
	})
	requests, failed := r.awaitedBy(ctx, calls)
	states = make([]state.Open, len(tasks))
	byTask := map[string]*state.Open{}
	for i, task := range tasks {
		states[i].Task, byTask[task.ID] = task, &states[i]
	}
	for _, c := range calls {
		byTask[c.Task].Calls = append(byTask[c.Task].Calls, c)
	}
	for _, request := range requests {
		byTask[request.Task].Requests = append(byTask[request.Task].Requests, request)
	}
	return states, cmp.Or(err, failed)
}

// encodedRows are those that nearly every change writes.
type encodedRows struct {
	task    storedTask
	inserts []statement
}

func encodeRows(salt string, changes state.Changes) encodedRows {
	events := insertEvents(&changes.Task, salt, changes.Events, activity.Of(changes))
	return encodedRows{asStored(changes.Task), append(events, insertCalls(changes.Task.Tenant, changes.Calls)...)}
}

// Write stores what an input has changed.
func (tx *Tx) Write(changes state.Changes) error {
	rows := encodeRows(tx.Task.Salt, changes)
	if rows.task.doc != tx.stored.doc {
		tx.queue(saveTask(tx.stored, rows.task))
	}
	for _, changed := range changes.Calls {
		if !changed.New {
			tx.queue(updateCall(changed))
		}
	}
	return tx.writeRest(rows, changes)
}

// writeRest needs the task's lock, and follows the updates of the task and its calls.
func (tx *Tx) writeRest(rows encodedRows, changes state.Changes) error {
	task := rows.task.Task
	tx.stored = rows.task
	tx.queue(rows.inserts...)
	for _, changed := range changes.Calls {
		tx.saveUndoCall(task, changed.Call)
	}
	for _, request := range changes.Requests {
		tx.saveRequest(request)
	}
	tx.saveFiles(changes)
	for _, place := range changes.Places {
		tx.savePlace(place)
	}
	for _, key := range changes.CallbackKeys {
		tx.saveCallbackKey(key)
	}
	tx.saveEntries(changes.Entries)
	tx.saveUsage(task.ID, changes.Used)
	if changes.Window != nil {
		var err error
		if changes.Deliveries, err = tx.withhold(task.Tenant, *changes.Window, changes.Deliveries); err != nil {
			return err
		}
	}
	tx.Deliveries = tx.insertDeliveries(changes.Deliveries...)
	if changes.Erase {
		return tx.erase(task)
	}
	for call, run := range changes.Runs {
		tx.saveRun(call, run)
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

package record

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Known is a task's open state as a transaction has left it. The next change can be decided from it, with no lock and no read.
type Known struct {
	state.Open
	doc string
}

// ErrOutdated says that a task or the definitions have changed since they were known. Nothing has been written.
var ErrOutdated = errors.New("the task has changed meanwhile")

// Known returns what a committed transaction has left, given what is open after its change.
func (tx *Tx) Known(open state.Open) *Known {
	open.Task = tx.stored.Task
	return &Known{open, tx.stored.doc}
}

// WriteIfUnchanged commits changes that were decided at some time from a known state and a generation of the definitions, if those still hold.
//
// Any event changes the task's doc. A call can change without one, as when its lease is renewed, so each that is written is compared too.
func (s *Store) WriteIfUnchanged(ctx context.Context, known *Known, generation string, at time.Time, changes state.Changes) (tx *Tx, err error) {
	before, rows := storedTask{known.Task, known.doc}, encodeRows(known.Task.Salt, changes)
	updates := []statement{saveTask(before, rows.task).onlyIf("doc", known.doc).onlyIf("(SELECT generation FROM definitions_generation)", generation)}
	for _, changed := range changes.Calls {
		at := slices.IndexFunc(known.Calls, func(c call.Call) bool { return c.ID == changed.ID })
		if at >= 0 {
			updates = append(updates, updateCall(changed).onlyIf("doc", encode(known.Calls[at])))
		} else if !changed.New {
			return nil, ErrOutdated
		}
	}
	err = s.transact(ctx, func(t *txn) error {
		if t.send(updates...) != int64(len(updates)) {
			return ErrOutdated
		}
		t.Now = at
		tx = &Tx{txn: t, Task: known.Task, checkpoints: s.checkpoint != nil}
		return tx.writeRest(rows, changes)
	})
	if isDeadlock(err) {
		err = ErrOutdated
	}
	return tx, err
}

// onlyIf adds to the WHERE clause with which an update ends.
func (s statement) onlyIf(expression string, value any) statement {
	return statement{s.query + " AND " + expression + " = $" + strconv.Itoa(len(s.args)+1), append(s.args, value)}
}

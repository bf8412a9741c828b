package record

import (
	"context"
	"errors"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/signed"
	"callyard.dev/callyard/orchestration/internal/state"
)

// eventsAtOnce and deleteFor bound a transaction of retention. A task with more events is deleted in parts.
const eventsAtOnce, deleteFor = 5000, 20 * time.Millisecond

// DeleteIdle deletes the tasks that have had nothing open since before the given time, as many as it can before ctx ends.
func (s *Store) DeleteIdle(ctx context.Context, before time.Time) (err error) {
	for more := true; more && err == nil; {
		more, err = s.deleteIdleBatch(ctx, before)
	}
	if ctx.Err() != nil {
		return nil // the next sweep goes on
	}
	return err
}

// idleBefore is the condition on a task that has been idle since before $1. Where the trail is signed, its last checkpoint
// must say so too, since that is what a deletion is judged by.
func (s *Store) idleBefore() string {
	if s.signingKey == nil {
		return "idle_since < $1"
	}
	return `idle_since < $1 AND signed AND (SELECT nullif(h.idle_since, 0) FROM signed_heads h WHERE h.task = tasks.id ORDER BY h.checkpoint DESC LIMIT 1) < $1`
}

func (t *txn) signDeletion(id string, before time.Time) {
	t.signReceipt(signed.Statement{Kind: signed.Deletion, Subject: id, IdleBefore: before.UTC()})
}

func (s *Store) deleteIdleBatch(ctx context.Context, before time.Time) (more bool, _ error) {
	idle, err := all(ctx, s.Reader, docColumn[state.Task], "SELECT doc FROM tasks WHERE "+s.idleBefore()+" ORDER BY idle_since LIMIT $2", micros(before), batch)
	more = len(idle) == batch
	for len(idle) > 0 && err == nil && ctx.Err() == nil {
		var events int64
		some := slices.IndexFunc(idle, func(task state.Task) bool {
			events += task.LastEvent
			return events > eventsAtOnce
		})
		switch some {
		case 0:
			idle, err = idle[1:], s.deleteLong(ctx, idle[0].ID, before)
		case -1:
			idle, err = nil, s.deleteWhole(ctx, idle, before)
		default:
			idle, err = idle[some:], s.deleteWhole(ctx, idle[:some], before)
		}
	}
	return more, err
}

// deleteWhole takes as many transactions as it needs to keep each short. SQLite is slow to take a task out of the index of a search.
func (s *Store) deleteWhole(ctx context.Context, tasks []state.Task, before time.Time) (err error) {
	for len(tasks) > 0 && err == nil && ctx.Err() == nil {
		err = s.transact(ctx, func(t *txn) error {
			for began := time.Now(); len(tasks) > 0 && time.Since(began) < deleteFor; tasks = tasks[1:] {
				// The test is repeated under the row's lock, in case a message has just come.
				deletion := statement{"DELETE FROM tasks WHERE " + s.idleBefore() + " AND id = $2", []any{micros(before), tasks[0].ID}}
				if s.signingKey == nil {
					t.queue(deletion)
				} else if t.send(deletion) == 1 {
					t.signDeletion(tasks[0].ID, before)
				}
			}
			return nil
		})
	}
	return err
}

// deleteLong marks a task as erased first, so that it takes no message while part of it is gone. From then on, it is deleted whatever its age.
func (s *Store) deleteLong(ctx context.Context, id string, before time.Time) error {
	err := s.Update(ctx, id, func(tx *Tx) error {
		if since := idleSince(tx.Task); !since.IsZero() && since.Before(before) {
			task := tx.Task
			task.Erased = true
			tx.queue(saveTask(tx.stored, asStored(task)))
			tx.beginPass(PassDeletion, id)
			// The checkpoints are to keep the task as it was, and not half deleted.
			tx.exec("UPDATE tasks SET signed = $1 WHERE id = $2", s.signingKey != nil, id)
			tx.signDeletion(id, before)
		}
		return nil
	})
	if err != nil && !errors.Is(err, contracts.NotFound) {
		return err
	}
	return s.finishPasses(ctx, PassDeletion, (*Tx).deleteSomeMore)
}

func (tx *Tx) deleteSomeMore() error {
	if max(tx.deleteSome("events", "seq"), tx.deleteSome("calls", "id"), tx.deleteSome("requests", "id")) < rowsAtOnce {
		tx.exec("DELETE FROM tasks WHERE id = $1", tx.Task.ID)
		tx.endPassOver(PassDeletion)
		tx.needCheckpoint() // an erasure may have been left to this
	}
	return nil
}

func (tx *Tx) checkNotBeingDeleted() error {
	deleting, err := all(tx.ctx, tx.Reader, column[int], "SELECT 1 FROM passes WHERE kind = $1 AND name = $2", string(PassDeletion), tx.Task.ID)
	if len(deleting) > 0 {
		return contracts.Errorf(contracts.NotFound, "there is no task %q", tx.Task.ID)
	}
	return err
}

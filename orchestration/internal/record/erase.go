package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/state"
)

// rowsAtOnce bounds a transaction that erases or deletes part of a task.
const rowsAtOnce = 256

// erased is how far the erasure of a task has come: its last event, and its last request.
type erased struct {
	Event   int64  `json:"event"`
	Request string `json:"request"`
}

// erase removes the content that is stored beside a task's own row. What is too much for one transaction is left to [Store.FinishErasing].
func (tx *Tx) erase(task state.Task) error {
	if err := tx.signErasure(); err != nil {
		return err
	}
	tx.exec("UPDATE tasks SET end_user = '', context = '', submitter = $2 WHERE id = $1", task.ID, task.Submitter)
	tx.exec("DELETE FROM calls WHERE task = $1 AND state <> 'ended'", task.ID)
	tx.exec("DELETE FROM canned_results WHERE task = $1", task.ID)
	tx.exec("DELETE FROM eval_quotes WHERE task = $1", task.ID)
	// The keys stay, or a repeat would do the work again and bring the content back.
	tx.exec("UPDATE idempotency_keys SET body_digest = '' WHERE task = $1", task.ID)
	tx.exec("DELETE FROM joins WHERE task = $1", task.ID)
	tx.exec("DELETE FROM client_tools WHERE task = $1", task.ID)
	tx.letGoOfFiles()
	return tx.eraseSome(erased{})
}

func (tx *Tx) eraseSome(done erased) error {
	id := tx.Task.ID
	events, eventsErr := tx.chained(tx.ctx, id, done.Event, rowsAtOnce)
	for _, row := range events {
		kept := asErased(row.doc)
		tx.queue(statement{"UPDATE events SET doc = $1, person = $2 WHERE task = $3 AND seq = $4", []any{encode(kept), api.Text(kept.Data["by"]), id, row.seq}})
		done.Event = row.seq
	}
	requests, requestsErr := all(tx.ctx, tx.Reader, docColumn[api.Request], "SELECT doc FROM requests WHERE task = $1 AND id > $2 ORDER BY id LIMIT $3", id, done.Request, rowsAtOnce)
	for _, request := range requests {
		request.Arguments, request.Summary, request.Reason, request.Choices = nil, "", "", nil
		request.Facts, request.Totals, request.Changes, request.Files, request.ToolQuestion = nil, nil, nil, nil, nil
		for i := range request.Votes {
			request.Votes[i].Comment, request.Votes[i].Answer = "", ""
		}
		tx.saveRequest(request)
		if request.SlackChannel != "" {
			tx.Deliveries = append(tx.Deliveries, tx.insertDeliveries(delivery.ToSlack(request.ID, tx.Now))...)
		}
		done.Request = request.ID
	}
	tx.endPassOver(PassErasure)
	if calls := tx.deleteSome("calls", "id"); max(len(events), len(requests), calls) == rowsAtOnce {
		tx.exec("INSERT INTO passes (kind, name, token, done) VALUES ($1, $2, '', $3)", string(PassErasure), id, encode(done))
	} else {
		// What the task has added to totals stays, or asking to be forgotten would lift a cap.
		tx.exec("DELETE FROM total_keys WHERE task = $1", id)
		tx.needCheckpoint()
	}
	return errors.Join(eventsErr, requestsErr)
}

func (tx *Tx) deleteSome(table, key string) (deleted int) {
	return int(tx.exec(fmt.Sprintf("DELETE FROM %[1]s WHERE task = $1 AND %[2]s IN (SELECT %[2]s FROM %[1]s WHERE task = $1 LIMIT $2)", table, key), tx.Task.ID, rowsAtOnce))
}

func (tx *Tx) endPassOver(kind PassKind) {
	tx.exec("DELETE FROM passes WHERE kind = $1 AND name = $2", string(kind), tx.Task.ID)
}

// erasing says how far the task's erasure has come, if that is under way.
func (tx *Tx) erasing() (_ erased, underWay bool, _ error) {
	done, err := all(tx.ctx, tx.Reader, docColumn[erased], "SELECT done FROM passes WHERE kind = $1 AND name = $2", string(PassErasure), tx.Task.ID)
	return append(done, erased{})[0], len(done) > 0, err
}

// FinishErasing goes on with every erasure and deletion that is under way, and fails if ctx ends first.
func (s *Store) FinishErasing(ctx context.Context) error {
	err := s.finishPasses(ctx, PassErasure, func(tx *Tx) error {
		done, underWay, err := tx.erasing()
		if !underWay {
			return err
		}
		return tx.eraseSome(done)
	})
	return cmp.Or(err, s.finishPasses(ctx, PassDeletion, (*Tx).deleteSomeMore), ctx.Err())
}

// finishPasses repeats a step under the lock of each task that has a pass of the kind, until none has or ctx ends.
func (s *Store) finishPasses(ctx context.Context, kind PassKind, step func(*Tx) error) error {
	for ctx.Err() == nil {
		passes, err := s.Passes(ctx, kind)
		if len(passes) == 0 {
			return err
		}
		for _, pass := range passes {
			err := s.Update(ctx, pass.Name, step)
			if errors.Is(err, contracts.NotFound) { // it has been deleted meanwhile
				err = s.EndPass(ctx, pass)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

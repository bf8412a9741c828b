package record

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/signed"
)

// Checkpoints lists them, oldest first.
func (r Reader) Checkpoints(ctx context.Context, page Page) (api.List[api.Checkpoint], error) {
	after, err := strconv.ParseInt(cmp.Or(page.Cursor, "0"), 10, 64)
	if err != nil {
		return api.List[api.Checkpoint]{}, contracts.Errorf(contracts.Invalid, "the cursor is not the next of an earlier page")
	}
	found, err := all(ctx, r, func(c *api.Checkpoint) []any { return []any{&c.Number, &c.Body, &c.Signature, &c.DefinitionsFound} },
		`SELECT number, body, signature, coalesce((SELECT hash FROM definition_events WHERE seq = checkpoints.definition_events), '')
		FROM checkpoints WHERE number > $1 ORDER BY number LIMIT $2`, after, page.Limit+1)
	for i := 0; i < len(found) && err == nil; i++ {
		found[i].Lost, err = r.lostBy(ctx, found[i])
	}
	return paged(found, page, func(c api.Checkpoint) string { return strconv.FormatInt(c.Number, 10) }), err
}

// lostBy returns the tasks that a checkpoint names, and has no head of. A body that cannot be read is the verifier's to report.
func (r Reader) lostBy(ctx context.Context, c api.Checkpoint) (_ []string, err error) {
	var body signed.Statement
	_ = doc{&body}.Scan(c.Body)
	var kept []string
	inChunks(body.NewTasks, []any{c.Number}, func(places string, args []any) {
		found, failed := all(ctx, r, column[string], "SELECT task FROM signed_heads WHERE checkpoint = $1 AND task IN ("+places+")", args...)
		kept, err = append(kept, found...), cmp.Or(err, failed)
	})
	return slices.DeleteFunc(body.NewTasks, func(task string) bool { return slices.Contains(kept, task) }), err
}

// SignedTaskIDs lists every task that is stored or has ever been signed, in the order in which a checkpoint takes them.
func (r Reader) SignedTaskIDs(ctx context.Context, page Page) (api.List[string], error) {
	ids, err := all(ctx, r, column[string], `SELECT id FROM (SELECT id FROM tasks WHERE id > $1 ORDER BY id LIMIT $2) AS kept
		UNION SELECT task FROM (SELECT DISTINCT task FROM signed_heads WHERE task > $1 ORDER BY task LIMIT $2) AS covered
		ORDER BY 1 LIMIT $2`, page.Cursor, page.Limit+1)
	return paged(ids, page, func(id string) string { return id }), err
}

// SignedTask returns a task with its heads up to a checkpoint. It holds the task's lock, so that all is of one moment.
func (s *Store) SignedTask(ctx context.Context, id string, through int64) (t api.SignedTask, err error) {
	err = s.transact(ctx, func(inside *txn) error {
		t = api.SignedTask{Task: id}
		if _, err := all(inside.ctx, inside.Reader, column[int], "SELECT 1 FROM tasks WHERE id = $1"+s.forUpdate, id); err != nil {
			return err
		}
		var headsErr, receiptErr error
		t.Heads, headsErr = all(inside.ctx, inside.Reader, func(h *api.SignedHead) []any { return append(headFields(h), &h.Found) },
			"SELECT "+headColumns+`, coalesce((SELECT hash FROM events e WHERE e.task = h.task AND e.seq = h.events), '')
			FROM signed_heads h WHERE task = $1 AND checkpoint <= $2 ORDER BY checkpoint`, id, through)
		err := inside.readAsItIs(&t)
		if errors.Is(err, contracts.NotFound) {
			t.Deletion, err = inside.receipt(inside.ctx, signed.Deletion, id)
		} else if t.Now.Erased {
			t.Erasure, receiptErr = inside.receipt(inside.ctx, signed.Erasure, id)
		}
		return cmp.Or(err, headsErr, receiptErr)
	})
	return t, err
}

func (t *txn) readAsItIs(into *api.SignedTask) error {
	row, err := t.taskRow(t.ctx, into.Task)
	if err != nil {
		return err
	}
	task, readable := row.task()
	chain := api.Chain{Task: row.id, AlteredAt: 1}
	if readable {
		if chain, err = (&Tx{txn: t, Task: task}).verify(); err != nil {
			return err
		}
	}
	into.Chain, into.Now, into.UpdatedAt = &chain, row.state(task), task.UpdatedAt
	into.Now.Events = chain.Events // the doc's count could be too low, to hide events that are not signed
	return nil
}

package record

import (
	"context"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/state"
)

const selectTask = "SELECT doc, context FROM tasks"

func taskFields(t *state.Task) []any { return []any{doc{t}, raw{&t.Context}} }

// saveTask inserts the task's row, or updates it if it differs.
func (tx *Tx) saveTask(task state.Task) {
	var idleSince time.Time
	if task.Turn.Status.Ended() && !task.Workflow.Active && !task.Workflow.Open {
		idleSince = task.UpdatedAt
	}
	encoded := encode(task)
	row := []any{task.ID, string(task.Turn.Status), task.Workflow.Active, micros(task.Workflow.OverdueAt), micros(idleSince), encoded}
	if tx.storedTask == "" {
		tx.exec(`INSERT INTO tasks (id, status, driven, attend_at, idle_since, doc, agent, end_user, submitter, context, evaluation)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
			append(row, task.Agent, task.User, task.Submitter, string(task.Context), task.Evaluation != nil)...)
	} else if tx.storedTask != encoded {
		tx.exec("UPDATE tasks SET status = $2, driven = $3, attend_at = $4, idle_since = $5, doc = $6 WHERE id = $1", row...)
	}
	tx.storedTask = encoded
}

// Task returns one task.
func (r Reader) Task(ctx context.Context, id string) (state.Task, error) {
	return one(ctx, r, "task", taskFields, selectTask+" WHERE id = $1", id)
}

// TaskFilter selects tasks. An empty field selects all.
type TaskFilter struct {
	Status, Agent, User string
	Submitters          []string
	Evaluation          *bool
}

func (by TaskFilter) filter() (f filter) {
	f.add("status =", by.Status)
	f.add("agent =", by.Agent)
	f.add("end_user =", by.User)
	f.addOneOf("submitter", by.Submitters)
	if by.Evaluation != nil {
		f.require("evaluation = %s", *by.Evaluation)
	}
	return f
}

// Tasks lists tasks, newest first.
func (r Reader) Tasks(ctx context.Context, by TaskFilter, page Page) (api.List[state.Task], error) {
	f := by.filter()
	f.add("id <", page.Cursor)
	tasks, err := all(ctx, r, taskFields, selectTask+f.clause("id DESC", page), f.args...)
	return paged(tasks, page, func(t state.Task) string { return t.ID }), err
}

// TaskIDs lists the ids of all tasks, oldest first.
func (r Reader) TaskIDs(ctx context.Context, page Page) (api.List[string], error) {
	ids, err := all(ctx, r, column[string], "SELECT id FROM tasks WHERE id > $1 ORDER BY id LIMIT $2", page.Cursor, page.Limit+1)
	return paged(ids, page, func(id string) string { return id }), err
}

// CountActive counts the tasks that need an orchestrator's attention now.
func (r Reader) CountActive(ctx context.Context) (int, error) {
	return one(ctx, r, "count", column[int], "SELECT count(*) FROM tasks WHERE driven")
}

// batch bounds the rows that one sweep handles.
const batch = 256

// Overdue lists tasks whose workflow is overdue.
func (r Reader) Overdue(ctx context.Context) ([]string, error) {
	return all(ctx, r, column[string], "SELECT id FROM tasks WHERE attend_at <= $1 ORDER BY attend_at LIMIT $2", micros(now()), batch)
}

// eventsAtOnce bounds a transaction of retention, though a longer task is still deleted whole.
const eventsAtOnce = 5000

// DeleteIdle deletes some of the tasks that have had nothing open since before the given time.
func (s *Store) DeleteIdle(ctx context.Context, before time.Time) error {
	idle, err := all(ctx, s.Reader, docColumn[state.Task], "SELECT doc FROM tasks WHERE idle_since < $1 ORDER BY idle_since LIMIT $2", micros(before), batch)
	for len(idle) > 0 && err == nil && ctx.Err() == nil {
		err = s.transact(ctx, func(t *txn) error {
			for events := int64(0); len(idle) > 0 && events < eventsAtOnce; idle = idle[1:] {
				// The test is repeated under the row's lock, in case a message has just come.
				t.exec("DELETE FROM tasks WHERE id = $1 AND idle_since < $2", idle[0].ID, micros(before))
				events += idle[0].LastEvent
			}
			return nil
		})
	}
	return err
}

// Idempotency is the key of a request, and the request it was used for.
type Idempotency struct{ Key, Body string }

// Claim ties the key to this task. If the key was used before, it returns the task of that use.
func (tx *Tx) Claim(key Idempotency) (earlier string, err error) {
	tx.saveTask(tx.Task) // the key refers to the task, so a new one needs its row now
	if tx.exec(`INSERT INTO idempotency_keys (key_digest, body_digest, task) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		digest(key.Key), digest(key.Body), tx.Task.ID) == 1 {
		return "", nil
	}
	first, err := tx.FirstUse(tx.ctx, key.Key)
	if err != nil {
		return "", err
	}
	return first.TaskFor(key.Body)
}

// KeyUse is the request that an idempotency key was first used for.
type KeyUse struct{ bodyDigest, task string }

// FirstUse fails with [contracts.NotFound] if the key is new.
func (r Reader) FirstUse(ctx context.Context, key string) (KeyUse, error) {
	return one(ctx, r, "key", func(u *KeyUse) []any { return []any{&u.bodyDigest, &u.task} },
		"SELECT body_digest, task FROM idempotency_keys WHERE key_digest = $1", digest(key))
}

// TaskFor returns the task that took the request, if body repeats it.
func (u KeyUse) TaskFor(body string) (string, error) {
	switch u.bodyDigest {
	case digest(body):
		return u.task, nil
	case "":
		return "", contracts.Errorf(contracts.Conflict, "the request with this Idempotency-Key was taken by %s, which has since been erased; it is not carried out again", u.task)
	}
	return "", contracts.Errorf(contracts.IdempotencyMismatch, "this Idempotency-Key was used for a different request")
}

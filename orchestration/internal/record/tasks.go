package record

import (
	"context"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/state"
)

const selectTask = "SELECT doc, context, tenant FROM tasks"

func taskFields(t *state.Task) []any { return []any{doc{t}, raw{&t.Context}, &t.Tenant} }

// storedTask is a task with its row's doc, which is "" while it has no row.
type storedTask struct {
	state.Task
	doc string
}

func asStored(task state.Task) storedTask { return storedTask{task, encode(task)} }

// searched returns the columns that follow from the doc.
func (t storedTask) searched() [5]any {
	return [...]any{string(t.Turn.Status), t.Workflow.Active, t.Workflow.Replica, micros(t.Workflow.OverdueAt), micros(idleSince(t.Task))}
}

// idleSince is zero for a task that has anything open.
func idleSince(t state.Task) time.Time {
	if t.Turn.Status.Ended() && !t.Workflow.Active && !t.Workflow.Open {
		return t.UpdatedAt
	}
	return time.Time{}
}

// saveTask inserts a task's row, or updates it.
func saveTask(before, after storedTask) statement {
	searched := after.searched()
	switch {
	case before.doc == "":
		return inserts("tasks (status, driven, replica, attend_at, idle_since, doc, id, agent, end_user, submitter, context, evaluation, tenant)", [][]any{
			append(searched[:], after.doc, after.ID, after.Agent, after.User, after.Submitter, string(after.Context), after.Evaluation != nil, after.Tenant),
		}, "")[0]
	case searched == before.searched(): // SQLite would write their indexes all the same
		return statement{"UPDATE tasks SET doc = $1 WHERE id = $2", []any{after.doc, after.ID}}
	}
	// An earlier release drops the replica from the doc, and the column must outlast that.
	if was, is := before.Workflow, after.Workflow; was.Active && is.Active && was.Replica == is.Replica {
		searched[2] = nil
	}
	return statement{
		"UPDATE tasks SET status = $1, driven = $2, replica = coalesce($3, replica), attend_at = $4, idle_since = $5, doc = $6 WHERE id = $7",
		append(searched[:], after.doc, after.ID),
	}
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
	// Since and Until bound when a task was started.
	Since, Until time.Time
}

func (by TaskFilter) filter() (f filter) {
	f.add("status =", by.Status)
	f.add("agent =", by.Agent)
	f.add("end_user =", by.User)
	f.addOneOf("submitter", by.Submitters)
	if by.Evaluation != nil && *by.Evaluation {
		f.require("evaluation") // spelled as in the index
	} else if by.Evaluation != nil {
		f.require("NOT evaluation")
	}
	if !by.Since.IsZero() {
		f.add("id >=", firstID("task", by.Since))
	}
	if !by.Until.IsZero() {
		f.add("id <", firstID("task", by.Until))
	}
	return f
}

// Tasks lists tasks, newest first.
func (r Reader) Tasks(ctx context.Context, by TaskFilter, page Page) (api.List[state.Task], error) {
	f := by.filter()
	f.add("id <", page.Cursor)
	f.useTenantIndex(ctx, "tasks")
	tasks, err := filtered(ctx, r, taskFields, selectTask+f.clause("id DESC", page), f)
	return paged(tasks, page, func(t state.Task) string { return t.ID }), err
}

// TaskIDs lists the ids of all tasks, oldest first.
func (r Reader) TaskIDs(ctx context.Context, page Page) (api.List[string], error) {
	var f filter
	f.add("id >", page.Cursor)
	f.useTenantIndex(ctx, "tasks")
	ids, err := filtered(ctx, r, column[string], "SELECT id FROM tasks"+f.clause("id", page), f)
	return paged(ids, page, func(id string) string { return id }), err
}

// TenantsOfUser returns the first few of those that have a task, a connection or a token of that user. No tenant counts as the first.
func (r Reader) TenantsOfUser(ctx context.Context, user string) ([]string, error) {
	return all(ctx, r, column[string], `SELECT tenant FROM tasks WHERE end_user = $1 UNION SELECT tenant FROM connections WHERE end_user = $1
		UNION SELECT tenant FROM consents WHERE end_user = $1 UNION SELECT tenant FROM user_tokens WHERE end_user = $1 ORDER BY tenant LIMIT 10`, user)
}

// CountActive counts the tasks that need an orchestrator's attention now.
func (r Reader) CountActive(ctx context.Context) (int, error) {
	return one(ctx, r, "count", column[int], "SELECT count(*) FROM tasks WHERE driven")
}

// batch bounds the rows that one sweep handles.
const batch = 256

// Overdue lists tasks whose workflow is overdue.
func (r Reader) Overdue(ctx context.Context) ([]string, error) {
	return all(ctx, r, column[string], "SELECT id FROM tasks WHERE attend_at <= $1 ORDER BY attend_at LIMIT $2", micros(Now()), batch)
}

// Idempotency is the key of a request, and the request it was used for.
type Idempotency struct{ Key, Body string }

// Claim ties the key to this task. If the key was used before, it returns the task of that use.
func (tx *Tx) Claim(key Idempotency) (earlier string, err error) {
	if before := tx.stored; before.doc == "" { // the key refers to the task, so a new one needs its row now
		tx.stored = asStored(tx.Task)
		tx.queue(saveTask(before, tx.stored))
	}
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

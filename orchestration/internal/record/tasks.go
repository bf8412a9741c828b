package record

import (
	"context"
	"encoding/json"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/tracing"
)

// Task is a task's row.
type Task struct {
	ID        string          `json:"id"`
	Agent     string          `json:"agent,omitempty"`
	User      string          `json:"user,omitempty"`
	Submitter string          `json:"submitter"`
	Context   json.RawMessage `json:"-"`
	TimeZone  string          `json:"time_zone,omitempty"`
	CreatedAt time.Time       `json:"created_at"`
	UpdatedAt time.Time       `json:"updated_at"`
	LastEvent int64           `json:"last_event"`
	Usage     api.Usage       `json:"usage"`
	// Head is the hash of the last event. Salt keeps erased content from being guessed from its digest.
	Head   string `json:"head,omitempty"`
	Salt   string `json:"salt,omitempty"`
	Erased bool   `json:"erased,omitempty"`
	// Untrusted says that the task has read the result of an untrusted tool.
	Untrusted bool `json:"untrusted,omitempty"`
	DryRun    bool `json:"dry_run,omitempty"`
	// Evaluation is nil for a task in earnest.
	Evaluation *Evaluation `json:"evaluation,omitempty"`
	// Instructed is the event that adds to the agent's instructions, if there is one.
	Instructed int64 `json:"instructed,omitempty"`
	// Round is the key of the last reply.
	Round int `json:"round"`
	// Asking is the model request that is under way. No other's reply is accepted.
	Asking int64 `json:"asking,omitempty"`
	Spent  Spent `json:"spent,omitzero"`
	// HasExcerpt says that a result was too large to be shown whole.
	HasExcerpt bool `json:"has_excerpt,omitempty"`

	// Steps has the conversations that playbooks hold with the model, by their calls.
	Steps map[string]*Talk `json:"steps,omitempty"`
	Turn  Turn             `json:"turn"`
	Drive Drive            `json:"drive"`
}

// Spent is what counts against a task's budget.
type Spent struct {
	// Tokens includes an estimate for each reply that came with no count.
	Tokens int64 `json:"tokens,omitempty"`
	// Time is how long the task has had the status running, but for the stretch that began at RunningSince.
	Time         time.Duration `json:"time,omitempty"`
	RunningSince time.Time     `json:"running_since,omitzero"`
	TimeBudget   time.Duration `json:"time_budget,omitempty"`
}

// Turn is how far the task has come with its latest message, or with the outcome that has woken it.
type Turn struct {
	Talk
	Trace  string       `json:"trace,omitempty"`
	Span   tracing.Long `json:"span,omitzero"`
	Status api.Status   `json:"status"`
	// Heard is the user's latest message.
	Heard int64 `json:"heard,omitempty"`

	Output api.Value     `json:"output,omitempty"`
	Calls  []api.RanCall `json:"calls,omitempty"`
	// OutputOf names the call whose result Output is only an excerpt of.
	OutputOf string           `json:"output_of,omitempty"`
	Error    *contracts.Error `json:"error,omitempty"`
}

// Drive is what the task's workflow is doing. The zero value is that of a task with no workflow.
type Drive struct {
	// Driven says that Advance runs, or has been called for. Otherwise the task is parked.
	Driven bool `json:"driven,omitempty"`
	// Open says that the workflow of a parked task waits, until Timer if that is set.
	Open  bool      `json:"open,omitempty"`
	Timer time.Time `json:"timer,omitzero"`
	// AttendAt is when the workflow is overdue, and is signalled again.
	AttendAt time.Time `json:"attend_at,omitzero"`
}

const selectTask = "SELECT doc, context FROM tasks"

func taskFields(t *Task) []any { return []any{doc{t}, raw{&t.Context}} }

func (t *txn) insertTask(task Task) {
	t.exec(`INSERT INTO tasks (id, agent, end_user, submitter, context, evaluation, status, driven, doc)
		VALUES ($1, $2, $3, $4, $5, $6, $7, FALSE, $8)`,
		task.ID, task.Agent, task.User, task.Submitter, string(task.Context), task.Evaluation != nil, string(task.Turn.Status), encode(task))
}

func (t *txn) updateTask(task Task, encoded string) {
	var idleSince time.Time
	if task.Turn.Status.Ended() && !task.Drive.Driven && !task.Drive.Open {
		idleSince = task.UpdatedAt
	}
	t.exec(`UPDATE tasks SET status = $2, driven = $3, attend_at = $4, idle_since = $5, doc = $6 WHERE id = $1`,
		task.ID, string(task.Turn.Status), task.Drive.Driven, micros(task.Drive.AttendAt), micros(idleSince), encoded)
}

// Task returns one task.
func (r Reader) Task(ctx context.Context, id string) (Task, error) {
	return one(ctx, r, "task", taskFields, selectTask+" WHERE id = $1", id)
}

// TaskFilter selects tasks. An empty field selects all.
type TaskFilter struct {
	Status, Agent, User, Submitter string
	Evaluation                     *bool
}

// Tasks lists tasks, newest first.
func (r Reader) Tasks(ctx context.Context, by TaskFilter, page Page) (api.List[Task], error) {
	var f filter
	f.add("status =", by.Status)
	f.add("agent =", by.Agent)
	f.add("end_user =", by.User)
	f.add("submitter =", by.Submitter)
	f.add("id <", page.Cursor)
	if by.Evaluation != nil {
		f.require("evaluation = %s", *by.Evaluation)
	}
	tasks, err := all(ctx, r, taskFields, selectTask+f.clause("id DESC", page), f.args...)
	return paged(tasks, page, func(t Task) string { return t.ID }), err
}

// TaskIDs lists the ids of all tasks, oldest first.
func (r Reader) TaskIDs(ctx context.Context, page Page) (api.List[string], error) {
	ids, err := all(ctx, r, column[string], "SELECT id FROM tasks WHERE id > $1 ORDER BY id LIMIT $2", page.Cursor, page.Limit+1)
	return paged(ids, page, func(id string) string { return id }), err
}

// CountDriven counts the tasks that need an orchestrator's attention now.
func (r Reader) CountDriven(ctx context.Context) (int, error) {
	return one(ctx, r, "count", column[int], "SELECT count(*) FROM tasks WHERE driven")
}

// batch bounds the rows that one sweep handles.
const batch = 256

// Unattended lists tasks whose workflow is overdue.
func (r Reader) Unattended(ctx context.Context) ([]string, error) {
	return all(ctx, r, column[string], "SELECT id FROM tasks WHERE attend_at <= $1 ORDER BY attend_at LIMIT $2", micros(now()), batch)
}

// DeleteIdle deletes some of the tasks that have had nothing open since before the given time.
func (s *Store) DeleteIdle(ctx context.Context, before time.Time) error {
	// The outer test is repeated under the row's lock, in case a message has just come.
	return s.write(ctx, `DELETE FROM tasks WHERE idle_since < $1
		AND id IN (SELECT id FROM tasks WHERE idle_since < $1 LIMIT $2)`, micros(before), batch)
}

// Idempotency is the key of a request, and the request it was used for.
type Idempotency struct{ Key, Body string }

// Claim ties the key to this task. If the key was used before, it returns the task of that use.
func (tx *Tx) Claim(key Idempotency) (earlier string, err error) {
	if tx.exec(`INSERT INTO idempotency_keys (key_digest, body_digest, task) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		digest(key.Key), digest(key.Body), tx.Task.ID) == 1 {
		return "", nil
	}
	type use struct{ body, task string }
	first, err := one(tx.ctx, tx.Reader, "key", func(u *use) []any { return []any{&u.body, &u.task} },
		"SELECT body_digest, task FROM idempotency_keys WHERE key_digest = $1", digest(key.Key))
	if err == nil && first.body != digest(key.Body) {
		return "", contracts.Errorf(contracts.IdempotencyMismatch, "this Idempotency-Key was used for a different request")
	}
	return first.task, err
}

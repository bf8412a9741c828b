package record

import (
	"encoding/json"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/state"
)

// taskRow is all of a task's row that says whose it is. The columns are there as well as the doc, since lists and erasure go by them.
type taskRow struct {
	id, doc, tenant, agent, user, submitter, context string
	evaluation                                       bool
	// firstDigest is a salt that outlasts erasure, and goes with the task.
	firstDigest string
}

const taskRowColumns = `id, doc, tenant, agent, end_user, submitter, context, evaluation,
	coalesce((SELECT digest FROM events WHERE task = tasks.id AND seq = 1), '')`

func taskRowFields(r *taskRow) []any {
	return []any{&r.id, &r.doc, &r.tenant, &r.agent, &r.user, &r.submitter, &r.context, &r.evaluation, &r.firstDigest}
}

// task reports whether the doc is this task's. One that is not must hold up neither the signing nor the check of the others.
func (r taskRow) task() (task state.Task, readable bool) {
	err := json.Unmarshal([]byte(r.doc), &task)
	return task, err == nil && task.ID == r.id
}

// state is what a checkpoint covers. Stored signatures depend on the exact form of its digests: never change it.
func (r taskRow) state(t state.Task) api.TaskState {
	const digits = 32
	return api.TaskState{
		Events: t.LastEvent, Head: t.Head, Erased: t.Erased,
		Origin: digest(encode([]any{r.firstDigest, r.tenant, r.agent, t.Agent, r.evaluation, t.Evaluation != nil, t.Undoes}))[:digits],
		People: digest(encode([]any{r.firstDigest, t.Salt, r.user, t.User, r.submitter, t.Submitter, r.context, t.DryRun}))[:digits],
	}
}

const headColumns = "checkpoint, events, head, origin, people, erased, idle_since"

func headFields(h *api.SignedHead) []any {
	return []any{&h.Checkpoint, &h.Events, &h.Head, &h.Origin, &h.People, &h.Erased, &h.IdleSince}
}

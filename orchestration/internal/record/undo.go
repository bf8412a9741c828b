package record

import (
	"context"

	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/undo"
)

// AddUndoTask links the locked task to one that undoes it.
func (tx *Tx) AddUndoTask(id string) {
	tx.exec("INSERT INTO undo_tasks (id, task) VALUES ($1, $2)", id, tx.Task.ID)
}

// UndoTasks returns the tasks that undo one, as far as they are still stored, oldest first.
func (r Reader) UndoTasks(ctx context.Context, of string) ([]state.Task, error) {
	return all(ctx, r, taskFields, selectTask+" WHERE id IN (SELECT id FROM undo_tasks WHERE task = $1) ORDER BY id", of)
}

// UndoCalls returns the calls of those tasks that have had an effect or may have, also of one that has been erased or deleted.
func (r Reader) UndoCalls(ctx context.Context, of string) ([]undo.Made, error) {
	return all(ctx, r, func(m *undo.Made) []any { return []any{&m.Call, &m.Tool, &m.Task, &m.Undoes, &m.Impact} },
		"SELECT c.id, tool, undo_task, undoes, impact FROM undo_calls c JOIN undo_tasks t ON t.id = undo_task WHERE t.task = $1 ORDER BY c.id", of)
}

func (tx *Tx) saveUndoCall(task state.Task, c call.Call) {
	switch {
	case task.Undoes == "" || task.DryRun || c.Undoes == "" || len(c.Attempts) == 0:
	case c.Impact() == call.NoImpact:
		tx.exec("DELETE FROM undo_calls WHERE id = $1", c.ID)
	default:
		// Retention may have deleted the task that is being undone, and the link with it.
		tx.exec(`INSERT INTO undo_calls (id, undo_task, tool, undoes, impact) SELECT $1, id, $3, $4, $5 FROM undo_tasks WHERE id = $2
			ON CONFLICT (id) DO UPDATE SET impact = excluded.impact`, c.ID, task.ID, c.Tool, c.Undoes, string(c.Impact()))
	}
}

package query

import (
	"context"
	"errors"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
)

// callsPerRow bounds what is read of a long task for a list.
const callsPerRow = 40

// TaskRow is a task with how it began and what it did. It has no previews.
type TaskRow struct {
	api.Task
	Opening api.EventData
	// Did has its latest calls. DidMore says that there are earlier ones.
	Did     []ToolUse
	DidMore bool
}

// ToolUse is the calls of a task to one tool that have come to the same.
type ToolUse struct {
	Tool string
	// Outcome is succeeded, failed, not_run, not_handed_back, previewed, outcome_unknown or open.
	Outcome string
	Count   int
	// Changed says that they have changed something, or may have.
	Changed bool
}

// TaskRows is [Service.SearchTasks] for a table. The number of its queries does not grow with the rows.
func (s *Service) TaskRows(ctx context.Context, among TaskFilter, by Search, page Page) (Found[TaskRow], error) {
	return search(ctx, s, among, by, page, s.rows)
}

func (s *Service) rows(ctx context.Context, tasks ...state.Task) ([]TaskRow, error) {
	ids := make([]string, len(tasks))
	for i, task := range tasks {
		ids[i] = task.ID
	}
	views, viewsErr := s.viewsWithoutPreviews(ctx, tasks)
	openings, openingsErr := s.record.Openings(ctx, ids)
	latest, callsErr := s.record.LatestCalls(ctx, ids, callsPerRow+1)
	calls := map[string][]call.Call{}
	for _, c := range latest {
		calls[c.Task] = append(calls[c.Task], c)
	}
	rows := make([]TaskRow, len(views))
	for i, view := range views {
		rows[i] = TaskRow{Task: view, Opening: openings[view.ID]}
		rows[i].Did, rows[i].DidMore = usesOf(view, calls[view.ID])
	}
	return rows, errors.Join(viewsErr, openingsErr, callsErr)
}

// MayHaveChanged reports whether a task may have anything to undo.
func (s *Service) MayHaveChanged(ctx context.Context, task api.Task) (bool, error) {
	latest, err := s.record.LatestCalls(ctx, []string{task.ID}, callsPerRow+1)
	uses, more := usesOf(task, latest)
	return more || slices.ContainsFunc(uses, func(use ToolUse) bool { return use.Changed }), err
}

// usesOf leaves out the look-ups that policy has made.
func usesOf(task api.Task, calls []call.Call) (uses []ToolUse, more bool) {
	if task.Erased {
		return nil, false
	}
	for _, c := range calls[max(0, len(calls)-callsPerRow):] {
		if c.Purpose != "" {
			continue
		}
		outcome := outcomeOfUse(task, c)
		at := slices.IndexFunc(uses, func(use ToolUse) bool { return use.Tool == c.Tool && use.Outcome == outcome })
		if at < 0 {
			at, uses = len(uses), append(uses, ToolUse{Tool: c.Tool, Outcome: outcome})
		}
		uses[at].Count++
		uses[at].Changed = uses[at].Changed || !task.DryRun && c.Effect != contracts.Read && c.Impact() != call.NoImpact
	}
	return uses, len(calls) > callsPerRow
}

func outcomeOfUse(task api.Task, c call.Call) string {
	neverStarted := len(c.Attempts) == 0 && c.Kind == ""
	switch {
	case c.Succeeded && task.DryRun && neverStarted && c.Effect != contracts.Read:
		return "previewed"
	case c.Succeeded || c.Impact() == call.HasImpact:
		return "succeeded"
	case c.State == call.Unknown:
		return "outcome_unknown"
	case c.State != call.Ended:
		return "open"
	case neverStarted:
		return "not_run"
	case c.Tool == toolnames.Handoff: // mostly a person has closed it, which is no failure
		return "not_handed_back"
	}
	return "failed"
}

// QuestionForMessage returns the open question that a message to the task would answer, if there is one.
func (s *Service) QuestionForMessage(ctx context.Context, id string) (request string, _ error) {
	open, err := s.openState(ctx, id)
	for _, c := range open.Calls {
		if c.State == call.Question || c.ToolAsks() && open.HoldsUpTask(c) {
			return c.Request, err
		}
	}
	return "", err
}

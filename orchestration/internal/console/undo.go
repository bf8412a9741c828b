package console

import (
	"encoding/json"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

// planWait lets a page without the script open on a finished plan.
const planWait = 5 * time.Second

// undoView is the report of an undo. That of a dry run is the plan.
type undoView struct {
	api.UndoReport
	// Previews has the calls that a plan would make, by their ids.
	Previews map[string]*api.CallPreviewed
	Planned  int
	MayAct   bool
	IsStale  bool
}

func (c *console) offersUndo(r *pageRequest, t api.Task) (bool, error) {
	if !t.Status.Ended() || t.Undoes != "" || t.DryRun || t.Evaluation || t.Erased || !c.may(r, access.Submit, t.ID) {
		return false, nil
	}
	return c.Query.MayHaveChanged(r.Context(), t)
}

func (c *console) undoViewOf(r *pageRequest, t api.Task, events []api.Event) (_ *undoView, err error) {
	view := &undoView{Previews: map[string]*api.CallPreviewed{}}
	if t.Undoes == "" || t.Erased || t.Status != api.Completed {
		return nil, nil
	}
	if err := json.Unmarshal(t.Output, &view.UndoReport); err != nil {
		return nil, err
	}
	for _, event := range events {
		if previewed, ok := event.Data.(*api.CallPreviewed); ok {
			view.Previews[event.Call] = previewed
		}
	}
	view.Planned = len(slices.DeleteFunc(slices.Clone(view.Calls), func(e api.UndoEntry) bool { return e.Status != api.UndoPlanned }))
	if view.MayAct = t.DryRun && c.may(r, access.Submit, t.Undoes); view.MayAct {
		view.IsStale, err = c.isStale(r, t)
	}
	return view, err
}

// isStale reports whether anything has happened to a task since the plan for it was made.
func (c *console) isStale(r *pageRequest, plan api.Task) (bool, error) {
	_, last, err := c.Query.Status(r.Context(), plan.Undoes)
	if err != nil {
		return false, err
	}
	newest, err := c.Query.Events(r.Context(), query.EventFilter{Task: plan.Undoes, After: last - 1}, 1)
	return len(newest.Items) > 0 && newest.Items[0].Time.After(plan.CreatedAt), err
}

// undo makes a plan, unless the form names the one that its sender has seen.
func (c *console) undo(r *pageRequest) error {
	plans := r.field("plan") == ""
	if !plans {
		if err := c.checkPlan(r, r.field("plan")); err != nil {
			return err
		}
	}
	id, err := c.Tasks.Undo(r.Context(), r.caller(), r.PathValue("id"), api.NewUndo{DryRun: plans})
	if err == nil && plans {
		_, err = c.Query.Await(r.Context(), id, planWait)
	}
	if err != nil {
		return err
	}
	return r.redirect("/tasks/" + id)
}

func (c *console) checkPlan(r *pageRequest, id string) error {
	if err := c.Query.Reachable(r.Context(), r.viewer.Principal, access.ReadTasks, id); err != nil {
		return err
	}
	plan, err := c.Query.Await(r.Context(), id, 0)
	if err != nil {
		return err
	}
	if plan.Undoes != r.PathValue("id") || !plan.DryRun || plan.Status != api.Completed {
		return contracts.Errorf(contracts.Invalid, "that is no plan for undoing this task")
	}
	stale, err := c.isStale(r, plan)
	if stale {
		return contracts.Errorf(contracts.Conflict, "the task has changed since this plan was made, so this press has undone nothing; make a new plan")
	}
	return err
}

// addUndo links each of the two tasks to the other.
func (t *timeline) addUndo(event api.Event, undo *api.UndoStarted) {
	e := entry{Kind: "note", By: "Undo started" + by(undo.Submitter)}
	if t.task.DryRun {
		e.By = "Undo planned" + by(undo.Submitter)
	}
	switch {
	case t.task.Erased:
	case t.task.Undoes == "":
		e.Link = link{"/tasks/" + undo.UndoTask, "Open the undo"}
	default:
		e.Link = link{"/tasks/" + undo.Task, "Open the original task"}
	}
	t.append(event, e)
}

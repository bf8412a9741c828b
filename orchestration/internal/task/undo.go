package task

import (
	"context"
	"encoding/json"
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/undo"
)

// underWay rolls back an undo because another of the same task has yet to end.
type underWay struct{ task string }

func (underWay) Error() string { return "an undo is under way" }

// Undo starts a task that takes back what another has done, and returns its id. If one is under way, it returns that one's.
//
// The plan is made under the lock of the task to be undone, and only when no other undo of it can start a call. So no call is undone twice.
func (s *Service) Undo(ctx context.Context, caller Caller, id string, in api.NewUndo) (string, error) {
	undoID, request := record.NewID("task"), []any{"undo", id, in}
	err := s.committer.Update(ctx, id, func(tx *commit.Tx) error {
		of := tx.Task
		undoTx := tx.Beside(state.Task{
			ID: undoID, Undoes: id, Submitter: caller.Name, DryRun: in.DryRun,
			Tenant: of.Tenant, User: of.User, Context: of.Context, TimeZone: of.TimeZone, Untrusted: of.Untrusted,
		})
		if err := s.Accept(undoTx, caller, request); err != nil {
			return err
		}
		plan, err := s.planUndo(tx, caller, in)
		if err != nil {
			return err
		}
		tx.AddUndoTask(undoID)
		if _, err = undoTx.Apply(lifecycle.Undo{Plan: plan}); err == nil && !in.DryRun {
			_, err = tx.Apply(lifecycle.NoteUndo{UndoTask: undoID, Submitter: caller.Name})
		}
		return err
	})
	if running, ok := errors.AsType[underWay](err); ok {
		undoID = running.task
		err = s.committer.Update(ctx, undoID, func(tx *commit.Tx) error { return claimKey(tx, caller, request) })
	}
	return IDOrEarlier(undoID, err)
}

func (s *Service) planUndo(tx *commit.Tx, caller Caller, in api.NewUndo) ([]playbook.Reversal, error) {
	if err := undo.Check(tx.Task); err != nil {
		return nil, err
	}
	// This comes before the history is read: an undo that has ended by now starts no call afterwards.
	if err := checkNoneUnderWay(tx, caller, in); err != nil {
		return nil, err
	}
	history, historyErr := historyOf(tx)
	inForce, inForceErr := s.committer.Catalog.InForce(tx.Context(), tx.Reader)
	rules, err := inForce.Policy()
	if err = errors.Join(historyErr, inForceErr, err); err != nil {
		return nil, err
	}
	plan, err := undo.Plan(history, rules, undoRecord{tx, s.committer})
	for _, next := range plan {
		if next.Undo != nil && !caller.MayCall(next.Undo.Call) {
			return nil, contracts.Errorf(contracts.Forbidden, "%s may not call the tool %q, which undoes %s", caller.Name, next.Undo.Call, next.Tool)
		}
	}
	return plan, err
}

func checkNoneUnderWay(tx *commit.Tx, caller Caller, in api.NewUndo) error {
	earlier, err := tx.UndoTasks(tx.Context(), tx.Task.ID)
	for _, other := range earlier {
		switch {
		case other.DryRun || other.Turn.Status.Ended():
		case !in.DryRun && caller.Reaches(access.Submit, other.Submitter):
			return underWay{other.ID}
		default:
			return contracts.Errorf(contracts.Conflict, "%s is being undone by %s; wait until that has ended", tx.Task.ID, other.ID)
		}
	}
	return err
}

func historyOf(tx *commit.Tx) (undo.History, error) {
	ctx, h := tx.Context(), undo.History{Task: tx.Task}
	var errs [4]error
	h.Calls, errs[0] = tx.CallsOf(ctx, h.Task.ID)
	h.Made, errs[1] = tx.UndoCalls(ctx, h.Task.ID)
	h.AttemptsEnded, errs[2] = tx.EventsUnderAny(ctx, h.Task.ID, &api.AttemptEnded{})
	if h.Task.Erased {
		h.Proposed, errs[3] = tx.EventsUnderAny(ctx, h.Task.ID, &api.CallProposed{})
	}
	return h, errors.Join(errs[:]...)
}

// undoRecord reads for a plan, in its transaction.
type undoRecord struct {
	tx        *commit.Tx
	committer *commit.Committer
}

func (r undoRecord) Tool(of call.Call) (definition.Tool, error) {
	version, err := r.committer.Catalog.Version(r.tx.Context(), r.tx.Reader, definition.RefOf(of.Kind, of.Tool, of.ToolVersion))
	if err != nil {
		return definition.Tool{}, err
	}
	return version.Tool()
}

func (r undoRecord) Run(call string) (playbook.Run, error) { return r.tx.Run(r.tx.Context(), call) }

func (r undoRecord) Result(call string) (json.RawMessage, error) {
	return r.tx.Result(r.tx.Context(), r.tx.Task.ID, call)
}

// eraseUndos erases the tasks that undo one, since they have its context, and arguments that were made from its calls.
func (s *Service) eraseUndos(ctx context.Context, of, by string) error {
	undos, err := s.record.UndoTasks(ctx, of)
	for _, task := range undos {
		_, failed := s.eraseIf(ctx, task.ID, by, func(locked state.Task) bool { return locked.Undoes == of })
		err = errors.Join(err, failed)
	}
	return err
}

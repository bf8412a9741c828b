package task

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/tenancy"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

// run is a firing that is to start or continue a task.
type run struct {
	trigger.Firing
	event api.TriggerFired
	// id is the same for a repeat, which must also have the same request if there is one. With no id, nothing is a repeat.
	id      string
	request any
	dryRun  bool
	tenant  string
}

// key has no NUL in its first part, so it is none that a caller could use.
func (r run) key() record.Idempotency {
	return record.Idempotency{Key: tenancy.Key(r.tenant, "\x00"+trigger.Submitter(r.Name)+"\x00"+r.id), Body: string(jsonx.Canonical(r.request))}
}

func (r run) caller() Caller {
	return Caller{Principal: access.Principal{Name: trigger.Submitter(r.Name), Tenant: r.tenant, Roles: []string{access.Submitter}}}
}

// errThreadMoved has a run look for its thread's task again, which another has begun or erased meanwhile.
var errThreadMoved = errors.New("the thread has another task now")

func (s *Service) start(ctx context.Context, r run) (_ api.Fired, err error) {
	if r.tenant, err = r.ForTenant(); err != nil {
		return api.Fired{}, err
	}
	// A repeat is known before its other templates are filled in, which may have changed since.
	if first, err := s.record.FirstUse(ctx, r.key().Key); err == nil && r.id != "" {
		earlier, err := first.TaskFor(r.key().Body)
		if errors.Is(err, contracts.Conflict) {
			err = nil // its task has been erased, and a sender need not try again
		}
		return api.Fired{Outcome: api.FiredRepeated, Task: earlier}, err
	}
	work, err := r.Work()
	if err != nil {
		return api.Fired{}, err
	}
	if work.DryRun = r.dryRun; r.dryRun {
		work.Thread = ""
	} else if work.Thread != "" {
		work.Thread = tenancy.Key(r.tenant, work.Thread)
	}
	for {
		fired, err := s.startOrContinue(ctx, r, work)
		if repeated, ok := errors.AsType[Repeated](err); ok {
			return api.Fired{Outcome: api.FiredRepeated, Task: repeated.Task}, nil
		} else if !errors.Is(err, errThreadMoved) {
			return fired, err
		}
	}
}

func taskOfThread(ctx context.Context, from record.Reader, thread string) (string, error) {
	if thread == "" {
		return "", nil
	}
	joins, err := from.Joins(ctx, thread)
	return append(joins, record.Join{})[0].Task, err
}

func (s *Service) startOrContinue(ctx context.Context, r run, work trigger.Work) (none api.Fired, _ error) {
	id, err := taskOfThread(ctx, s.record.Reader, work.Thread)
	if err != nil {
		return none, err
	}
	caller, message := r.caller(), api.NewMessage{Input: work.Input}
	if id != "" {
		return api.Fired{Outcome: api.FiredContinued, Task: id}, s.committer.Update(ctx, id, func(tx *commit.Tx) error {
			return s.commitRun(tx, r, work.Thread, id, lifecycle.Message{By: caller.Principal, NewMessage: message})
		})
	}
	task, err := NewTask(caller, work.Origin)
	var input lifecycle.Input = lifecycle.Submit{By: caller.Principal, NewMessage: message}
	if task.Agent = r.Agent; r.Call != "" {
		task, input, err = s.NewCall(ctx, caller, api.NewCall{Tool: r.Call, Arguments: work.Arguments, Origin: work.Origin})
	}
	if err != nil {
		return none, err
	}
	return api.Fired{Outcome: api.FiredStarted, Task: task.ID}, s.committer.Create(ctx, task, func(tx *commit.Tx) error {
		return s.commitRun(tx, r, work.Thread, "", input)
	})
}

// commitRun holds the trigger's lock, so that its limits and its threads hold across replicas. threadTask is what the thread was found to have.
func (s *Service) commitRun(tx *commit.Tx, r run, thread, threadTask string, input lifecycle.Input) error {
	if r.id != "" {
		if earlier, err := tx.Claim(r.key()); err != nil {
			return err
		} else if earlier != "" {
			return Repeated{earlier}
		}
	}
	if err := tx.ChangeHistory(r.Name, func(history *trigger.History) error { return r.count(tx, history) }); err != nil {
		return err
	}
	if now, err := taskOfThread(tx.Context(), tx.Reader, thread); err != nil {
		return err
	} else if now != threadTask {
		return errThreadMoved
	}
	if err := s.gate.Admit(tx.Tx); err != nil {
		return err
	}
	r.event.Trigger, r.event.Version = r.Name, r.Version
	if _, err := tx.Apply(lifecycle.Triggered{Input: input, Fired: r.event, Untrusted: r.IsUntrusted()}); err != nil {
		return err
	}
	tx.SaveJoin(record.Join{Task: tx.Task.ID, At: tx.Now}, thread)
	return nil
}

// count enters the run in its trigger's history, unless the trigger's limits forbid it.
func (r run) count(tx *commit.Tx, history *trigger.History) error {
	this := api.TriggerRun{Time: tx.Now, Task: tx.Task.ID}
	if due := r.event.Due; !due.IsZero() {
		last, err := tx.Reader.Task(tx.Context(), history.LastTick.Task)
		if err != nil && !errors.Is(err, contracts.NotFound) {
			return err
		}
		if err := r.CheckTick(*history, last.Turn.Status, due, tx.Now); err != nil {
			return err
		}
		history.LastTick = this
	}
	history.LastRun = this
	// A tick counts at its due time, or a limit of just the schedule's rate would refuse each that commits sooner than the last.
	return r.Count(history, cmp.Or(r.event.Due, tx.Now))
}

// finish gives accepted calls the outcome that a delivery reports. by has whoever fires it by hand.
func (s *Service) finish(ctx context.Context, firing trigger.Firing, by ...string) (api.Fired, error) {
	key, outcome, value, err := firing.Outcome()
	if err != nil || outcome == contracts.Unknown {
		return api.Fired{Outcome: api.FiredIgnored}, err
	}
	tenant, err := firing.ForTenant()
	if err != nil {
		return api.Fired{}, err
	}
	via := strings.Join(append([]string{trigger.Submitter(firing.Name)}, by...), ", fired by ")
	report := successReport(via, value)
	if outcome == contracts.Failed {
		report = failureReport(via, value)
	}
	calls, err := s.record.MatchOrKeep(ctx, tenant, firing.Finishes.Tool, key, report)
	switch {
	case err != nil || len(calls) == 0:
		return api.Fired{Outcome: api.FiredKept}, err
	case len(calls) > 1:
		return api.Fired{}, contracts.Errorf(contracts.Conflict, "%s and %s have the same key, so the delivery finishes neither", calls[0].Call, calls[1].Call)
	}
	taken, err := s.report(ctx, calls[0], report)
	switch {
	case errors.Is(err, contracts.NotFound): // its task has been erased
		return api.Fired{Outcome: api.FiredIgnored}, nil
	case err != nil || taken.Repeated:
		return api.Fired{Outcome: api.FiredRepeated, Task: calls[0].Task}, err
	}
	run := api.TriggerRun{Time: time.Now().UTC(), Task: calls[0].Task}
	return api.Fired{Outcome: api.FiredFinished, Task: run.Task}, s.record.ChangeHistory(ctx, firing.Name, func(h *trigger.History) { h.LastRun = run })
}

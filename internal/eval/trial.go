package eval

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// caseRun is one run of a case: what comes before its conversation, the conversation, and the checks after it.
type caseRun struct {
	Runner
	c    *Case
	conv conversation
	data store
	// state is the case's own, or else that which its labels give.
	state         []statePattern
	refusedLabels []Refusal
	judge         *role
}

// play runs a case once. A task that is left waiting is cancelled, once it has been scored.
func (r Runner) play(ctx context.Context, c *Case, model string) (trial Trial, err error) {
	if c.unrunnable != nil {
		return Trial{}, contracts.Errorf(contracts.Invalid, "%v", c.unrunnable)
	}
	task := c.newTask(model)
	if task.Evaluation.IgnorePolicy = r.IgnorePolicy; c.inSandbox() {
		task.Evaluation.Sandbox = rand.Text()
	}
	run := caseRun{Runner: r, c: c, data: store{r.Server, task.Origin, task.Evaluation.Sandbox}, state: c.Expect.State, conv: conversation{
		server: r.Server, user: r.newSimulatedUser(c),
		script: script{c.Messages[min(1, len(c.Messages)):], slices.Clone(c.People), c.suitePeople},
	}}
	defer run.cleanUp(ctx)
	if c.tau2 != nil && c.tau2.comparesState {
		run.state = make([]statePattern, 1)
		run.state[0], run.refusedLabels, err = c.tau2.reference(ctx, run.data, r.effects)
	}
	if err == nil {
		err = run.conv.start(ctx, task)
	}
	var v *taskView
	if err == nil {
		v, err = run.conv.finish(ctx)
	}
	if err == nil {
		trial, err = run.score(ctx, v)
	} else {
		trial, v = Trial{Task: run.conv.task.ID}, run.conv.viewSoFar(ctx)
	}
	run.addFigures(&trial, v)
	return trial, err
}

func (r *caseRun) score(ctx context.Context, v *taskView) (Trial, error) {
	user := r.conv.user
	v.userIsGone = user != nil && !user.present()
	// In an open conversation these are how a model loses its way, and as errors they would leave its worst runs out of the rate.
	if user != nil && v.noReply != nil && (v.noReply.Code == contracts.ContextOverflow || isEmptyReply(v.noReply)) {
		v.noReply = nil
	}
	if r.IgnorePolicy {
		r.conv.script.unused = nil // nobody is meant to be asked
	}
	trial := score(r.c, v, r.conv.script.unused)
	if trial.Verdict == Errored {
		return trial, nil
	}
	misses, err := r.data.check(ctx, r.state)
	if len(r.state) > 0 && err == nil {
		trial.RightState = new(len(misses) == 0)
	}
	if user != nil && user.cutShort {
		misses = append(misses, Miss{fmt.Sprintf("a user who is done within %d turns", user.maxTurns), v.ending()})
	}
	if criteria := r.c.tau2; criteria != nil {
		misses = append(misses, unsaid(v, criteria.mustSay)...)
		// No ruling could save a run that has failed already.
		if r.JudgeModel != "" && len(trial.Misses)+len(misses) == 0 && err == nil {
			r.judge = newRole(r.Server, r.c, "judge", r.JudgeModel, judgeInstructions)
			misses, err = judge(ctx, r.judge, v, criteria.statements)
		}
	}
	if trial.Misses = append(trial.Misses, misses...); len(misses) > 0 || err != nil {
		trial.Verdict, trial.FirstTry = Failed, false
	}
	return trial, err
}

// addFigures adds what is worth knowing of a run with no verdict too.
func (r *caseRun) addFigures(trial *Trial, v *taskView) {
	trial.RefusedLabels, trial.Judge = r.refusedLabels, r.judge.use()
	trial.LabelsRefused = len(r.refusedLabels)
	if r.conv.user != nil {
		trial.User = r.conv.user.use()
	}
	if v == nil {
		return
	}
	trial.noteDenials(v)
	if r.c.tau2 != nil {
		trial.Writes = countWrites(v, r.c.tau2.labels)
	} else if r.c.inSandbox() || r.IgnorePolicy {
		trial.Writes = countWrites(v, nil)
	}
}

func (r *caseRun) cleanUp(ctx context.Context) {
	if r.conv.cleanUp(ctx); r.conv.user != nil {
		r.conv.user.cleanUp(ctx)
	}
	if r.judge != nil {
		r.judge.cleanUp(ctx)
	}
}

// start submits a task, with the simulated user's first message if it has none.
func (t *conversation) start(ctx context.Context, task api.NewTask) (err error) {
	if task.Input == "" {
		if task.Input, err = t.user.begin(ctx); err != nil {
			return err
		}
	}
	return t.update(ctx, func() (api.Task, error) { return t.server.Submit(ctx, task) })
}

// finish plays the conversation to its end, and reads what has happened.
func (t *conversation) finish(ctx context.Context) (*taskView, error) {
	if err := t.run(ctx); err != nil {
		return nil, err
	}
	return readTaskView(ctx, t.server, t.task)
}

// viewSoFar is nil unless the task can still be read.
func (t *conversation) viewSoFar(ctx context.Context) (v *taskView) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	if t.task.ID != "" {
		v, _ = readTaskView(ctx, t.server, t.task)
	}
	return v
}

package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// KeepSingleMessages leaves out, with a warning, the cases that a bare model would fail only for never being sent their later messages or results.
func (s *Suite) KeepSingleMessages() error {
	var leftOut []string
	s.Cases = slices.DeleteFunc(s.Cases, func(c Case) bool {
		longer := len(c.Messages) != 1 || c.SimulatedUser != nil || c.Expect.State != nil
		if longer {
			leftOut = append(leftOut, c.Name)
		}
		return longer
	})
	if len(s.Cases) == 0 {
		return fmt.Errorf("a bare model is sent one message, and each case of %s is a longer conversation", s.name)
	}
	if len(leftOut) > 0 {
		s.warnings = append(s.warnings, "a bare model is sent one message, so these cases are left out: "+text.Line(strings.Join(leftOut, ", ")))
	}
	return nil
}

// playBare asks the model once.
func (r Runner) playBare(ctx context.Context, c *Case, model string) (Trial, error) {
	server := r.Server
	if c.unrunnable != nil {
		return Trial{}, contracts.Errorf(contracts.Invalid, "%v", c.unrunnable)
	}
	task := c.newTask(model)
	given := task.Evaluation
	task.Evaluation = &api.Evaluation{Bare: true, Model: model, Instructions: given.Instructions, Tools: given.Tools, InlineAgent: given.InlineAgent}
	conv := conversation{server: server}
	defer conv.cleanUp(ctx)
	err := conv.update(ctx, func() (api.Task, error) { return server.Submit(ctx, task) })
	for err == nil && !conv.task.Status.Ended() {
		err = conv.update(ctx, func() (api.Task, error) { return server.Task(ctx, conv.task.ID, client.Wait(longPoll)) })
	}
	var v *taskView
	if err == nil {
		v, err = readTaskView(ctx, server, conv.task)
	}
	if err != nil {
		return Trial{Task: conv.task.ID}, err
	}
	return scoreBare(*c, v), nil
}

// scoreBare takes each call as it was written, whether or not it fits its schema. Nothing ran and nobody was asked, so no status is expected.
func scoreBare(c Case, v *taskView) Trial {
	c.StopAtCalls, c.Expect.Status = new(true), ""
	// Every bare call is refused, and a valid one as cancelled.
	invalid := len(v.callsThat(func(c *madeCall) bool { return c.failure.Code != contracts.Cancelled }))
	for _, event := range v.events {
		if reply, is := event.Data.(*api.ModelReply); is {
			for i, written := range reply.Calls {
				v.calls[i].arguments, v.calls[i].outcome = json.RawMessage(written.Arguments), ""
				v.calls[i].invalid = jsonx.Members(v.calls[i].arguments) == nil || v.calls[i].failure.Code == contracts.UnknownTool
			}
		}
	}
	trial := score(&c, v, nil)
	trial.InvalidCalls, trial.FirstTry = invalid, trial.Verdict == Passed
	return trial
}

// requests counts those to the model, also the ones that brought no reply.
func (v *taskView) requests() (count int) {
	for _, event := range v.events {
		switch data := event.Data.(type) {
		case *api.ModelRequest:
			count++
		case *api.ModelReply:
			if data.Check != nil {
				count += len(data.Check.Requests)
			}
		}
	}
	return count
}

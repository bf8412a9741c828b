package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/toolnames"
)

// taskView is what a task's record says has happened.
type taskView struct {
	task   api.Task
	events []api.Event
	calls  []*madeCall

	rounds, corrections int
	// question and change are the seqs of the first question to the user, and of the first call that is not a read.
	question, change int64
	// noReply is why a model, the task's or a step's, was given up.
	noReply *contracts.Error
	latency time.Duration
	// userIsGone says that a simulated user has left, or has no turn left.
	userIsGone bool
}

// madeCall is a call of the model, or of a playbook's step.
type madeCall struct {
	id, tool string
	seq      int64
	// arguments are as they were validated, before any edit. Those of an invalid call are as the model wrote them.
	arguments               json.RawMessage
	round                   int
	invalid, playbook, step bool
	failure                 *contracts.Error
	effect                  contracts.Effect
	judgement               *api.Judgement
	// started says that a worker, or a canned result, has had an attempt.
	started bool
	// outcome is empty for a bare model's call, which nothing runs.
	outcome outcome
}

func (c *madeCall) String() string { return strings.TrimSpace(c.tool + " " + string(c.arguments)) }

var (
	// incidental are the built-in tools that a case need not expect. The events do not tell them from the others.
	incidental = []string{toolnames.AskUser, toolnames.AskModel, toolnames.ReadResult, toolnames.ListReminders}
	// noReply are the causes for which a model has given no answer, right or wrong.
	noReply = []contracts.Code{
		contracts.ModelUnavailable, contracts.ModelUnauthorized, contracts.ModelQuota, contracts.ModelRefused, contracts.ContextOverflow,
	}
)

func readTaskView(ctx context.Context, server *client.Client, task api.Task) (*taskView, error) {
	var events []api.Event
	for event, err := range server.Events(ctx, task.ID) {
		if err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	return newTaskView(task, events), nil
}

func newTaskView(task api.Task, events []api.Event) *taskView {
	v := &taskView{task: task, events: events, latency: task.UpdatedAt.Sub(task.CreatedAt)}
	written, playbooks, byID := map[string]string{}, map[string]int{}, map[string]*madeCall{}
	for _, event := range events {
		switch data := event.Data.(type) {
		case *api.ModelRequest:
			if event.Parent == "" {
				playbooks = data.Playbooks
			}
		case *api.ModelReply:
			v.rounds++
			for _, call := range data.Calls {
				written[call.ID] = call.Arguments
			}
		case *api.Correction:
			v.corrections++
		case *api.CallProposed:
			if data.Purpose != "" {
				continue // policy's look-up is none of the model's doing
			}
			c := &madeCall{
				id: event.Call, seq: event.Seq, tool: data.Tool, arguments: data.Arguments, round: v.rounds,
				invalid: data.Arguments == nil, playbook: event.Parent == "" && playbooks[data.Tool] > 0, step: data.Step != "",
			}
			if v.calls, byID[c.id] = append(v.calls, c), c; c.invalid {
				c.arguments = json.RawMessage(written[c.id])
			}
		case *api.CallResult:
			if c := byID[event.Call]; c != nil && data.Error != nil {
				c.failure = data.Error
				c.invalid = c.invalid || data.Error.Code == contracts.CutOff || data.Error.Code == contracts.AgainstChoice
				v.noteFailure(data.Error)
			}
		case *api.TaskFailed:
			v.noteFailure(&data.Error)
		}
		if isQuestion(event.Data) {
			v.question = cmp.Or(v.question, event.Seq)
		}
	}
	v.noteOutcomes(byID)
	if changes := v.callsThat(func(c *madeCall) bool { return !c.invalid && !c.playbook && c.effect != contracts.Read }); len(changes) > 0 {
		v.change = changes[0].seq
	}
	return v
}

func (v *taskView) noteFailure(cause *contracts.Error) {
	if slices.Contains(noReply, cause.Code) {
		v.noReply = cause
	}
}

func isQuestion(data api.EventData) bool {
	switch data := data.(type) {
	case *api.RequestOpened:
		return data.Kind == api.KindQuestion
	case *api.Answer:
		return strings.ContainsAny(api.Text(data.Output), "?？؟")
	}
	return false
}

func (v *taskView) callsThat(holds func(*madeCall) bool) []*madeCall {
	return slices.DeleteFunc(slices.Clone(v.calls), func(c *madeCall) bool { return !holds(c) })
}

func (v *taskView) invalidCalls() []*madeCall {
	return v.callsThat(func(c *madeCall) bool { return c.invalid && !c.step })
}

package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

const (
	// longPoll is short enough for the proxies in between.
	longPoll = 20 * time.Second
	// maxDecisions ends a case whose people go round in circles.
	maxDecisions = 200
	cleanUpTime  = 10 * time.Second
)

// conversation is one task, and those who speak in it.
type conversation struct {
	server *client.Client
	script script
	// user is nil unless a model plays them.
	user *simulatedUser
	task api.Task
}

// run goes on until nobody has anything more to say.
func (t *conversation) run(ctx context.Context) error {
	for decisions := 0; decisions < maxDecisions; {
		if err := t.update(ctx, func() (api.Task, error) { return t.server.Task(ctx, t.task.ID, client.Wait(longPoll)) }); err != nil {
			return err
		}
		if t.task.Status == api.Running {
			continue
		}
		decided, err := t.decide(ctx)
		switch {
		case err != nil:
			return err
		case decided:
			decisions++
		case underWay(t.task.WaitingFor):
			// A call goes on beside a request that stays open, or in the background.
			if err := pause(ctx, 100*time.Millisecond); err != nil {
				return err
			}
		case t.task.Status != api.Completed:
			return nil
		default:
			if sent, err := t.sendNext(ctx); !sent || err != nil {
				return err
			}
		}
	}
	return contracts.Errorf(contracts.TooLarge, "the people have made %d decisions, which is the limit", maxDecisions)
}

// sendNext sends the case's own messages first, and then the simulated user's.
func (t *conversation) sendNext(ctx context.Context) (sent bool, err error) {
	var message api.NewMessage
	if len(t.script.messages) > 0 {
		message.Input = t.script.nextMessage()
	} else if t.user.present() {
		message.Input, err = t.user.next(ctx, t.task.ID)
	}
	if message.Input == "" || err != nil {
		return false, err
	}
	return true, t.update(ctx, func() (api.Task, error) { return t.server.Send(ctx, t.task.ID, message) })
}

// underWay reports whether a call will go on by itself. A playbook's steps do, unless they may be waiting for a person.
func underWay(waits []api.Wait) bool {
	asking := slices.ContainsFunc(waits, func(wait api.Wait) bool { return wait.Request != "" })
	return slices.ContainsFunc(waits, func(wait api.Wait) bool {
		return wait.Request == "" && wait.Kind != api.WaitReminder && (wait.Kind != api.WaitSteps || !asking)
	})
}

// decide plays the first request that the people have something to say to.
func (t *conversation) decide(ctx context.Context) (decided bool, err error) {
	for _, wait := range t.task.WaitingFor {
		if wait.Request == "" {
			continue
		}
		request, err := t.server.Request(ctx, wait.Request)
		if err != nil {
			return false, err
		}
		if decided, err := t.play(ctx, wait, request); decided || err != nil {
			return decided, err
		}
	}
	return false, nil
}

func (t *conversation) play(ctx context.Context, wait api.Wait, request api.Request) (decided bool, err error) {
	switch {
	case !request.Played && request.Kind == api.KindOutcome:
		return false, contracts.Errorf(contracts.OutcomeUnknown, "a real call to %s may have taken effect; a person must settle %s", request.Tool, request.ID)
	case !request.Played:
		return false, fmt.Errorf("it needs a real person's %s", request.Kind)
	}
	simulated := t.user != nil && isForUser(wait)
	decision, found := t.script.decide(wait, !simulated)
	if simulated = simulated && !found && t.user.present(); simulated {
		decision, found, err = t.user.decide(ctx, request)
	}
	if !found {
		return false, err
	}
	_, err = t.server.Decide(ctx, request.ID, decision)
	if simulated && request.ToolQuestion != nil && errors.Is(err, contracts.Invalid) {
		_, err = t.server.Decide(ctx, request.ID, api.Decision{Decision: api.Reject, Comment: decision.Answer}) // it has not fitted the tool's form
	}
	if err != nil && !errors.Is(err, contracts.RequestClosed) {
		return false, fmt.Errorf("deciding the %s of %s: %w", request.Kind, request.Tool, err)
	}
	return true, nil
}

func isForUser(wait api.Wait) bool {
	return api.RequestKind(wait.Kind) == api.KindQuestion || api.RequestKind(wait.Kind) == api.KindConfirmation
}

// update takes the task from an answer. It gives way while the orchestrator has too much to do.
func (t *conversation) update(ctx context.Context, ask func() (api.Task, error)) error {
	for {
		task, err := ask()
		if err == nil {
			t.task = task
		}
		if !errors.Is(err, contracts.Overloaded) || pause(ctx, time.Second) != nil {
			return err
		}
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// cleanUp leaves no request, reminder or model request behind, also after an interrupt.
func (t *conversation) cleanUp(ctx context.Context) {
	if t.task.ID == "" || t.task.Status.Ended() && len(t.task.WaitingFor) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	cancelled, _ := t.server.Cancel(ctx, t.task.ID) // the verdict stands either way
	// An unknown outcome outlasts a cancel.
	for _, wait := range cancelled.WaitingFor {
		if request, err := t.server.Request(ctx, wait.Request); err == nil && request.Played {
			_, _ = t.server.Decide(ctx, request.ID, api.Decision{Decision: api.SettleFailed, Comment: "The evaluation has ended."})
		}
	}
}

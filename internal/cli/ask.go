package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// promptFor asks for an approval in place, or says how to decide it from elsewhere.
func (w *watcher) promptFor(ctx context.Context, id string, after int64) error {
	request, err := w.client.Request(ctx, id)
	if err != nil || request.Status != api.Open || w.prompted[id] {
		return err
	}
	w.prompted[id] = true
	printFiles(w.steps, request.Files)
	printFactChanges(w.steps, "    ", request.Changes)
	prompt := w.promptOf(request)
	if prompt == nil {
		w.sayHowToDecide(request)
		return nil
	}
	asking, stop := w.whileOpen(ctx, id, after)
	defer stop()
	if err := w.keyboard.discard(asking); err != nil {
		return err
	}
	if asking.Err() != nil {
		return nil
	}
	decision, decided := prompt(asking)
	switch {
	case errors.Is(context.Cause(asking), contracts.RequestClosed):
		// A "y" that was meant for this request must not approve the next, so no other is asked here.
		w.keyboard = nil
		say(w.steps, "")
	case decided:
		_, err := w.client.Decide(ctx, id, decision)
		if !errors.Is(err, contracts.RequestClosed) && !errors.Is(err, contracts.Forbidden) {
			return err
		}
		say(w.steps, "    %v", err)
	default:
		w.sayHowToDecide(request)
	}
	return nil
}

// promptOf returns nil if the request is not to be decided in place.
func (w *watcher) promptOf(request api.Request) func(context.Context) (decision api.Decision, decided bool) {
	if w.keyboard == nil || len(request.Refused) > 0 {
		return nil
	}
	switch request.Kind {
	case api.KindApproval, api.KindConfirmation:
		return w.askApproval
	case api.KindQuestion:
		if request.ToolQuestion != nil {
			return func(ctx context.Context) (api.Decision, bool) { return w.askTool(ctx, request.ToolQuestion) }
		}
		return w.askAnswer
	}
	return nil
}

// sayHowToDecide names the command, and what would be refused to this caller.
func (w *watcher) sayHowToDecide(request api.Request) {
	hint, main := "approve|reject %s", api.Approve
	switch request.Kind {
	case api.KindOutcome:
		hint, main = "settle %s succeeded|failed", api.SettleSucceeded
		if request.Refused[api.SettleRetry] == "" {
			hint += "|retry"
		}
	case api.KindConnection:
		hint, main = "reject %s, to decline", api.Reject
	case api.KindHandoff:
		hint, main = "answer %s TEXT [--close]", api.GiveAnswer
	case api.KindQuestion:
		if hint, main = "answer %s TEXT", api.GiveAnswer; request.ToolQuestion != nil {
			hint = "answer %s " + howToAnswerTool(request.ToolQuestion)
		}
	}
	if why := request.Refused[main]; why != "" {
		say(w.steps, "    it waits for someone else: %s", text.Line(why))
	}
	say(w.steps, "    callyard "+hint, request.ID)
}

// whileOpen ends a prompt when its request closes, as it does if someone decides in the console.
func (w *watcher) whileOpen(ctx context.Context, request string, after int64) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for event, err := range w.client.Follow(ctx, w.task, after) {
			if closed, ok := event.Data.(*api.RequestClosed); err == nil && ok && closed.Request == request {
				cancel(contracts.RequestClosed)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (w *watcher) askAnswer(ctx context.Context) (decision api.Decision, decided bool) {
	for open := true; open && decision.Answer == ""; {
		decision.Answer, open = w.readLine(ctx, "    Your answer: ")
	}
	return decision, decision.Answer != ""
}

func (w *watcher) askApproval(ctx context.Context) (decision api.Decision, decided bool) {
	for {
		answer, ok := w.readLine(ctx, "    Approve? [y/n] ")
		switch strings.ToLower(answer) {
		case "y", "yes":
			return api.Decision{Decision: api.Approve}, true
		case "n", "no":
			comment, _ := w.readLine(ctx, "    Why? The model will read this: ")
			return api.Decision{Decision: api.Reject, Comment: comment}, true
		}
		if !ok {
			return decision, false
		}
	}
}

func (w *watcher) readLine(ctx context.Context, question string) (line string, ok bool) {
	_, _ = io.WriteString(w.steps, question)
	return w.keyboard.readLine(ctx)
}

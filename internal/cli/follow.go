package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
)

// followFlags is the flag of the commands that follow a task to its end.
type followFlags struct {
	Detach bool `help:"Print the task's id, and do not wait."`
}

// follow shows the events after the given seq on steps, and ends as the task does.
func (f followFlags) follow(ctx context.Context, g *globals, steps io.Writer, task api.Task, after int64) error {
	switch {
	case f.Detach && g.JSON:
		return printJSON(task)
	case f.Detach:
		say(os.Stdout, "%s", task.ID)
		return nil
	case g.JSON:
		steps = os.Stderr
	}
	say(steps, "%s", task.ID)
	w := watcher{client: g.client(), steps: steps, task: task.ID, prompted: map[string]bool{}}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		w.keyboard = &keyboard{terminal: os.Stdin}
	}
	task, err := w.watch(ctx, task, after)
	switch {
	case ctx.Err() != nil || errors.Is(err, errInterrupted):
		return fmt.Errorf("stopped watching, but the task goes on; `callyard cancel %s` stops it", w.task)
	case err != nil:
		return err
	case g.JSON:
		err = printJSON(task)
	case task.Undoes != "": // the command prints the report
	case task.Agent == "" && task.Status == api.Completed:
		say(os.Stdout, "%s", api.Text(task.Output))
	}
	return errors.Join(err, unlessCompleted(task))
}

func unlessCompleted(task api.Task) error {
	switch task.Status {
	case api.Failed:
		if task.Erased {
			return errors.New("the task failed, and has been erased")
		}
		return fmt.Errorf("the task failed (%s): %w", string(task.Error.Code), task.Error)
	case api.Cancelled:
		return errors.New("the task was cancelled")
	}
	return nil
}

type watcher struct {
	client *client.Client
	steps  io.Writer
	task   string
	// keyboard is nil when nobody can be asked.
	keyboard *keyboard
	prompted map[string]bool
}

func (w *watcher) watch(ctx context.Context, task api.Task, after int64) (api.Task, error) {
	printer := eventPrinter{out: w.steps}
	for event, err := range w.client.Follow(ctx, w.task, after) {
		if err != nil {
			return task, err
		}
		printer.print(event)
		switch data := event.Data.(type) {
		case *api.CallQueued:
			w.warnIfUnserved(ctx, data.Tool)
		case *api.RequestOpened:
			err = w.promptFor(ctx, data.Request, event.Seq)
		case *api.Message:
			// The message waits behind whatever the task was waiting for.
			for _, wait := range task.WaitingFor {
				if wait.Request != "" && after > 0 {
					say(w.steps, "  ? waits for %s: %s", wait.Kind, wait.Summary)
					err = errors.Join(err, w.promptFor(ctx, wait.Request, event.Seq))
				}
			}
		case *api.TaskCompleted, *api.TaskFailed, *api.TaskCancelled:
			if task, err = w.client.Task(ctx, w.task); err == nil && task.Status.Ended() {
				return task, nil
			}
		}
		if err != nil {
			return task, err
		}
	}
	return task, nil
}

func (w *watcher) warnIfUnserved(ctx context.Context, name string) {
	if tool, err := w.client.Tool(ctx, name); err == nil && tool.Workers == 0 && !tool.Playbook {
		say(w.steps, "  … no worker serves %s; the call waits for one", name)
	}
}

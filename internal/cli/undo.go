package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

type undoCommand struct {
	Task        string `arg:"" help:"The task's id."`
	DryRun      bool   `help:"Show the plan, and what policy says of it, and change nothing."`
	followFlags `embed:""`
}

func (undoCommand) Help() string {
	return "It makes the undo call of each of the task's writes, the latest first, and says what cannot be undone. " +
		"It exits with 1 if anything remains, except in a dry run. It is safe to run it again.\n\n" +
		"  callyard undo TASK --dry-run"
}

func (u *undoCommand) Run(ctx context.Context, g *globals) error {
	c := g.client()
	task, err := c.Undo(ctx, u.Task, api.NewUndo{DryRun: u.DryRun})
	if err != nil {
		return err
	}
	var steps io.Writer = os.Stderr
	if u.DryRun {
		steps = io.Discard
	}
	if err := u.follow(ctx, g, steps, task, 0); err != nil || u.Detach {
		return err
	}
	if task, err = c.Task(ctx, task.ID); err != nil {
		return err
	}
	var report api.UndoReport
	if json.Unmarshal(task.Output, &report) != nil || task.Erased {
		return fmt.Errorf("%s has ended, but its report is gone", task.ID)
	}
	if !g.JSON {
		if err := printUndoReport(ctx, c, task, report); err != nil {
			return err
		}
	}
	if report.Remaining > 0 && !u.DryRun {
		return fmt.Errorf("not undone: %d of %d calls", report.Remaining, len(report.Calls))
	}
	return nil
}

func printUndoReport(ctx context.Context, c *client.Client, task api.Task, report api.UndoReport) error {
	previews := map[string]*api.CallPreviewed{}
	if task.DryRun {
		for event, err := range c.Events(ctx, task.ID) {
			if err != nil {
				return err
			}
			if previewed, ok := event.Data.(*api.CallPreviewed); ok {
				previews[event.Call] = previewed
			}
		}
	}
	if len(report.Calls) == 0 {
		say(os.Stdout, "%s has nothing to undo.", report.Task)
	}
	for _, entry := range report.Calls {
		what := entry.Tool
		if entry.Step != "" {
			what = "[" + entry.Step + "] " + what
		}
		say(os.Stdout, "%s", describeUndo(what+" "+entry.Call, entry, task.DryRun, previews[entry.UndoCall]))
	}
	return nil
}

func describeUndo(what string, entry api.UndoEntry, dryRun bool, previewed *api.CallPreviewed) string {
	switch {
	case entry.Status == api.UndoDone:
		return fmt.Sprintf("✓ %s: undone by %s", what, entry.UndoTool)
	case entry.Status == api.UndoDoneBefore:
		return fmt.Sprintf("✓ %s: already undone by %s", what, entry.UndoTool)
	case entry.Status == api.UndoPlanned:
		previewed = cmp.Or(previewed, &api.CallPreviewed{})
		line := fmt.Sprintf("→ %s: would be undone by %s %s", what, entry.UndoTool, previewed.Arguments)
		if previewed.NeedsApproval {
			line += ", once approved"
		}
		return line
	case entry.Status == api.UndoFailed && dryRun:
		return fmt.Sprintf("✗ %s: %s would fail. %s", what, entry.UndoTool, text.Line(entry.Reason))
	case entry.Status == api.UndoFailed:
		return fmt.Sprintf("✗ %s: %s failed. %s", what, entry.UndoTool, text.Line(entry.Reason))
	}
	return fmt.Sprintf("✗ %s: %s", what, text.Line(entry.Reason))
}

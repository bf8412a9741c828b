package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// cancelCommand reads no variables: CALLYARD_AGENT and CALLYARD_USER are set for other reasons.
type cancelCommand struct {
	Task   string  `arg:"" optional:"" help:"The task's id."`
	Agent  *string `env:"-" help:"Instead of one task: all of this agent's."`
	User   *string `env:"-" help:"All of this end user's."`
	Tool   *string `env:"-" help:"All with an open call to this tool or playbook."`
	Tenant *string `env:"-" help:"All of this tenant's."`
	DryRun bool    `env:"-" help:"List the tasks that match, and cancel none."`
}

func (cancelCommand) Help() string {
	return "With several of --agent, --user, --tool and --tenant, a task must match them all.\n\n" +
		"  callyard cancel task_019b…\n  callyard cancel --agent support --tool refund --dry-run\n  callyard cancel --user customer-17"
}

func (c *cancelCommand) Validate() error {
	filters := slices.DeleteFunc([]*string{c.Agent, c.User, c.Tool, c.Tenant}, func(filter *string) bool { return filter == nil })
	switch {
	case c.Task == "" && len(filters) == 0:
		return errors.New("give a task's id, or choose tasks with --agent, --user, --tool or --tenant")
	case c.Task != "" && (len(filters) > 0 || c.DryRun):
		return errors.New("a task's id goes with none of --agent, --user, --tool, --tenant and --dry-run")
	case slices.ContainsFunc(filters, func(filter *string) bool { return *filter == "" }):
		// A script's unset variable must not widen the cancel.
		return errors.New("--agent, --user, --tool and --tenant cannot be empty")
	}
	return nil
}

func (c *cancelCommand) Run(ctx context.Context, g *globals) error {
	if c.Task == "" {
		return c.cancelMany(ctx, g)
	}
	task, err := g.client().Cancel(ctx, c.Task)
	if err != nil || g.JSON {
		return printFetched(task, err)
	}
	say(os.Stdout, "%s is %s", task.ID, task.Status)
	for _, wait := range task.WaitingFor {
		if wait.Kind == api.WaitKind(api.KindOutcome) {
			say(os.Stdout, "  ? may have run: %s\n    callyard settle %s succeeded|failed", wait.Summary, wait.Request)
		}
	}
	return nil
}

// cancelMany prints each task as it comes, since there may be minutes of them.
func (c *cancelCommand) cancelMany(ctx context.Context, g *globals) error {
	tasks := g.client().CancelTasks(ctx, api.CancelTasks{
		Agent: orEmpty(c.Agent), User: orEmpty(c.User), Tool: orEmpty(c.Tool), Tenant: orEmpty(c.Tenant), DryRun: c.DryRun,
	})
	if g.JSON {
		return printLines(tasks)
	}
	count := 0
	for task, err := range tasks {
		if err != nil && count > 0 {
			return fmt.Errorf("%w\nThat was after %d tasks. It is safe to run the command again", err, count)
		} else if err != nil {
			return err
		}
		count++
		say(os.Stdout, "%s", strings.TrimSpace(fmt.Sprintf("%s  %-9s  %s  %s  %s", task.ID, task.Was, text.Line(task.Agent), text.Line(task.User), text.Line(task.Tenant))))
	}
	switch {
	case count == 0:
		say(os.Stderr, "no task that matches has anything to stop; names must be exact, and cannot be globs")
	case c.DryRun:
		say(os.Stderr, "tasks that would be cancelled: %d", count)
	default:
		say(os.Stderr, "tasks cancelled: %d\nFor the calls that may have run: callyard requests --kind outcome", count)
	}
	return nil
}

func orEmpty(flag *string) string {
	if flag == nil {
		return ""
	}
	return *flag
}

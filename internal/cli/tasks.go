package cli

import (
	"context"
	"os"
	"strings"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

type tasksCommand struct {
	Words        []string `arg:"" optional:"" help:"Only tasks with all of these in their messages, answers, arguments, results, errors or comments."`
	Status       string   `help:"running, waiting, completed, failed or cancelled."`
	Agent        string   `help:"Only this agent's tasks."`
	User         string   `help:"Only this end user's tasks."`
	UserContains string   `placeholder:"PART" help:"Only the tasks of end users whose name has this in it."`
	Tool         string   `help:"Only tasks with a call to this tool."`
	Decision     string   `help:"Only tasks with a request that was approved, rejected, edited, answered, closed, settled or expired."`
	Since        timeFlag `placeholder:"TIME" help:"Started from this time: 2026-03-01, 2026-03-01T09:00:00Z, or 24h for that long ago."`
	Until        timeFlag `placeholder:"TIME" help:"Started before this time."`
	Limit        int      `default:"50" help:"How many to list; 0 lists all."`

	tenantFlag `embed:""`
}

func (tasksCommand) Help() string {
	return "Words match whole or in part, in any case. A task must match all that is given.\n\n" +
		"  callyard tasks 4711 --tool refund --decision rejected --since 2026-03-01"
}

func (t *tasksCommand) Run(ctx context.Context, g *globals) error {
	tasks := g.client().Tasks(ctx, client.TaskFilter{
		Status: api.Status(t.Status), Agent: t.Agent, User: t.User, Since: t.Since.at, Until: t.Until.at,
		Text: strings.Join(t.Words, " "), UserContains: t.UserContains, Tool: t.Tool, Decision: api.RequestStatus(t.Decision),
	})
	tenantOf := func(task api.Task) string { return task.Tenant }
	return printWithTenants(g, tasks, t.Limit, "ID\tSTATUS\tAGENT\tUSER\tSTARTED\tNOW", tenantOf, func(task api.Task) []any {
		now := api.Text(task.Output)
		switch {
		case len(task.WaitingFor) > 0:
			now = describeWait(task.WaitingFor[0])
		case task.Error != nil:
			now = task.Error.Message
		case task.Status != api.Completed:
			now = ""
		}
		if task.Evaluation {
			task.Agent += " (evaluation)"
		}
		return []any{task.ID, task.Status, task.Agent, task.User, task.CreatedAt.Local().Format(time.DateTime), text.Clip(preview(now), 70)}
	})
}

func describeWait(wait api.Wait) string {
	if wait.Request != "" {
		return "waits for " + string(wait.Kind) + ": " + wait.Summary
	}
	return "waits for " + wait.Summary
}

type showCommand struct {
	Task   string `arg:"" help:"The task's id."`
	Events bool   `xor:"part" help:"Print every event, as JSON."`
	Prompt int64  `xor:"part" placeholder:"SEQ" help:"Print the body that was sent for this model.request event."`
	Check  int    `placeholder:"N" help:"With --prompt, print this request of those that checked the reply's calls."`
	Result string `xor:"part" placeholder:"CALL" help:"Print the whole result of this call."`
}

func (s *showCommand) Run(ctx context.Context, g *globals) error {
	c := g.client()
	switch {
	case s.Events:
		return printFetched(collect(c.Events(ctx, s.Task), 0))
	case s.Check != 0:
		return printFetched(c.CheckPrompt(ctx, s.Task, s.Prompt, s.Check))
	case s.Prompt != 0:
		return printFetched(c.Prompt(ctx, s.Task, s.Prompt))
	case s.Result != "":
		return printFetched(c.Result(ctx, s.Task, s.Result))
	}
	task, err := c.Task(ctx, s.Task)
	if err != nil || g.JSON {
		return printFetched(task, err)
	}
	say(os.Stdout, "%s  %s  %s", task.ID, task.Status, describeUsage(task.Usage))
	printer := eventPrinter{out: os.Stdout}
	for event, err := range c.Events(ctx, s.Task) {
		if err != nil {
			return err
		}
		printer.print(event)
	}
	for _, wait := range task.WaitingFor {
		say(os.Stdout, "  … %s", strings.TrimSpace(describeWait(wait)+" "+wait.Request))
	}
	if task.Error != nil {
		say(os.Stdout, "  ✗ failed (%s): %s", task.Error.Code, indent(task.Error.Message))
	}
	return nil
}

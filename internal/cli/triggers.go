package cli

import (
	"context"
	"os"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

type triggersCommand struct {
	List triggersList `cmd:"" default:"1" help:"Show each trigger's last and next run, and its errors."`
	Fire triggersFire `cmd:"" help:"Run a trigger now."`
}

type triggersList struct{}

func (triggersList) Run(ctx context.Context, g *globals) error {
	var triggers []api.Trigger
	err := printList(g, g.client().Triggers(ctx), 0, "NAME\tON\tDOES\tNEXT RUN\tLAST RUN\tTASK\tSTATUS", func(t api.Trigger) []any {
		triggers = append(triggers, t)
		return []any{t.Name, t.On, t.Does, localTime(t.NextRun), localTime(t.LastRun.Time), t.LastRun.Task, string(t.LastRun.Status)}
	})
	for _, t := range triggers {
		if len(t.Errors) > 0 {
			say(os.Stdout, "\nErrors of %s:", t.Name)
		}
		for _, failure := range t.Errors {
			say(os.Stdout, "  %s  %s", localTime(failure.Time), text.Line(failure.Message))
		}
	}
	return err
}

func localTime(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Local().Format(time.DateTime)
}

type triggersFire struct {
	Name   string            `arg:"" help:"The trigger's name."`
	Body   string            `env:"-" placeholder:"JSON" help:"For a webhook trigger: the body, as if its sender had signed it."`
	Header map[string]string `env:"-" mapsep:"none" placeholder:"NAME=VALUE" help:"A header of that delivery."`
	DryRun bool              `help:"Start the task as a dry run."`
}

func (triggersFire) Help() string {
	return "  callyard triggers fire nightly\n" + `  callyard triggers fire ticket --body '{"action": "opened", "id": 1, "text": "Hello"}' --dry-run`
}

func (f *triggersFire) Run(ctx context.Context, g *globals) error {
	body, err := jsonFlag("--body", f.Body)
	if err != nil {
		return err
	}
	fired, err := g.client().Fire(ctx, f.Name, api.Fire{Body: body, Headers: f.Header, DryRun: f.DryRun})
	if err != nil || g.JSON {
		return printFetched(fired, err)
	}
	switch fired.Outcome {
	case api.FiredIgnored:
		say(os.Stdout, "ignored: the body does not meet the trigger's conditions")
	case api.FiredKept:
		say(os.Stdout, "kept: no accepted call has that key yet")
	default:
		say(os.Stdout, "%s %s", fired.Outcome, fired.Task)
	}
	return nil
}

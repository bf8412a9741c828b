package cli

import (
	"context"
	"time"

	"callyard.dev/callyard/contracts/api"
)

type remindersCommand struct {
	Task   string `arg:"" help:"The task's id."`
	Cancel string `placeholder:"ID" help:"Cancel this reminder first."`
}

func (r *remindersCommand) Run(ctx context.Context, g *globals) error {
	if r.Cancel != "" {
		if _, err := g.client().CancelReminder(ctx, r.Task, r.Cancel); err != nil {
			return err
		}
	}
	return printList(g, g.client().Reminders(ctx, r.Task), 0, "ID\tAT\tTEXT", func(reminder api.Reminder) []any {
		return []any{reminder.ID, reminder.At.Format(time.RFC3339), reminder.Text}
	})
}

package client

import (
	"context"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

// Undo starts a task that takes back what another has done. Once that is completed, its output is an [api.UndoReport].
func (c *Client) Undo(ctx context.Context, task string, undo api.NewUndo, options ...Option) (api.Task, error) {
	return do[api.Task](ctx, c, http.MethodPost, route("tasks", task, "undo"), undo, options...)
}

package record

import (
	"context"

	"callyard.dev/callyard/contracts/api"
)

// Pauses returns those that hold, oldest first.
func (r Reader) Pauses(ctx context.Context) ([]api.Pause, error) {
	return all(ctx, r, docColumn[api.Pause], "SELECT doc FROM pauses ORDER BY id")
}

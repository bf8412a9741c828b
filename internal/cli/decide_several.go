package cli

import (
	"context"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts/api"
)

// several lets a command decide more than one request.
type several struct {
	More []string `arg:"" optional:"" help:"Further requests to decide the same way, up to 50 in all."`
}

func (s several) decideAll(ctx context.Context, g *globals, first deciding, choice api.Choice) error {
	results, err := g.client().DecideSeveral(ctx, api.Decisions{Requests: slices.Insert(s.More, 0, first.Request), Decision: choice, Comment: first.Comment})
	if err != nil {
		return err
	}
	err = printTable(g, results, "ID\tRESULT", func(result api.Decided) []any {
		switch {
		case result.Error != nil:
			return []any{result.Request, "skipped: " + result.Error.Message}
		case result.Status == api.Open:
			return []any{result.Request, "recorded, and waiting for others"}
		}
		return []any{result.Request, result.Status}
	})
	all := len(results)
	if skipped := slices.DeleteFunc(results, func(result api.Decided) bool { return result.Error == nil }); err == nil && len(skipped) > 0 {
		return fmt.Errorf("skipped %d of %s", len(skipped), count(all, "request"))
	}
	return err
}

package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
)

// registerOnly makes tools known and takes no call, for a pool that starts with no workers.
func registerOnly(ctx context.Context, options Options, tools []Tool) error {
	name := workerName()
	conn, err := connect(ctx, options.NATS, name)
	if conn == nil {
		return errors.Join(err, ctx.Err())
	}
	defer conn.Close()
	for _, tool := range tools {
		s := newStation(wire{conn: conn, tool: tool.definition.Name}, tool, name, 0)
		if err := s.arrive(ctx); err != nil {
			return err
		}
		if err := s.register(ctx, true); err != nil {
			return fmt.Errorf("leaving %s: %w", s.tool, err)
		}
		slog.Info("registered", "tool", s.tool, "version", s.version.Load())
	}
	return nil
}

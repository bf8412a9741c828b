package dispatch

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/nats-io/nats.go/jetstream"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/record"
)

// matchConsumers gives each tool in force a consumer, and removes those of retired tools with their offers.
func (b *Backlog) matchConsumers(ctx context.Context, stream jetstream.Stream, store *record.Store) error {
	if count, err := store.CountTools(ctx); err != nil || stream.CachedInfo().State.Consumers == count {
		return err
	}
	unused, names := map[string]bool{}, stream.ConsumerNames(ctx)
	for name := range names.Name() {
		unused[name] = true
	}
	// A tool is in force before it has a consumer. So in this order, a new tool's is not taken for a retired one's.
	tools, err := store.AllCurrent(ctx, definition.KindTool)
	if err != nil || names.Err() != nil {
		return errors.Join(err, names.Err())
	}
	var missing []string
	for _, tool := range tools {
		if name := contracts.Token(tool.Name); unused[name] {
			delete(unused, name)
		} else {
			missing = append(missing, tool.Name)
		}
	}
	for name := range unused {
		tool, _ := url.PathUnescape(name)
		if err := stream.Purge(ctx, jetstream.WithPurgeSubject(contracts.VerbCall.Subject(tool))); err != nil {
			return err
		}
		if err := stream.DeleteConsumer(ctx, name); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return err
		}
	}
	for _, tool := range missing {
		if err := b.AddTool(ctx, tool); err != nil {
			return fmt.Errorf("%s has no consumer: %w", tool, err)
		}
	}
	return nil
}

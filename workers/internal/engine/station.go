package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"callyard.dev/callyard/contracts"
)

// station serves one tool. Each has its own slots, so a backlog on one tool delays no other.
type station struct {
	wire
	Tool
	worker  string
	version atomic.Int64

	slots chan struct{}
	// freed ends a pause early, when the tool's limit may have been our own call.
	freed   chan struct{}
	running sync.WaitGroup
	// left is closed once the station will register no more.
	left chan struct{}
}

func newStation(w wire, tool Tool, worker string, slots int) *station {
	return &station{
		wire: w, Tool: tool, worker: worker,
		slots: make(chan struct{}, slots), freed: make(chan struct{}, 1), left: make(chan struct{}),
	}
}

func (s *station) serve(ctx context.Context) error {
	if err := s.arrive(ctx); err != nil {
		close(s.left)
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	slog.Info("serving", "tool", s.tool, "version", s.version.Load())
	s.running.Go(func() { s.stayRegistered(ctx) })
	for s.takeSlot(ctx) {
		offer := s.pull(ctx)
		take := func() {
			if offer == nil || !s.takeOffer(ctx, offer) {
				<-s.slots
			}
		}
		// Starts overlap, unless the tool has a limit: its calls go one by one, in their order.
		if s.definition.MaxConcurrent > 0 || s.definition.CallsPerSecond > 0 {
			take()
		} else {
			s.running.Go(take)
		}
	}
	s.running.Wait()
	return nil
}

// arrive is the first registration, which waits for an orchestrator.
func (s *station) arrive(ctx context.Context) error {
	slow := time.AfterFunc(contracts.RegisterEvery, func() { slog.Warn("waiting for an orchestrator", "tool", s.tool) })
	defer slow.Stop()
	if err := s.register(ctx, false); err != nil {
		return fmt.Errorf("registering %s: %w", s.tool, err)
	}
	return nil
}

func (s *station) takeSlot(ctx context.Context) bool {
	select {
	case s.slots <- struct{}{}:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func (s *station) register(ctx context.Context, leaving bool) error {
	registered, err := ask[contracts.Registered](ctx, s.wire, contracts.VerbRegister,
		contracts.Register{Worker: s.worker, Tool: s.definition.Tool, Leaving: leaving})
	if err == nil {
		s.version.Store(int64(registered.Version))
	}
	return err
}

func (s *station) stayRegistered(ctx context.Context) {
	defer close(s.left)
	for pause(ctx, contracts.RegisterEvery) {
		if err := s.register(ctx, false); err != nil && !errors.Is(err, context.Canceled) {
			slog.Error("the orchestrator refuses the tool", "tool", s.tool, "error", err)
		}
	}
	// If this is not heard, the orchestrator soon notices the silence.
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), resendAfter)
	defer cancel()
	_ = s.register(leaving, true)
}

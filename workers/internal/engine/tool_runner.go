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

var processBegan = time.Now()

// toolRunner serves one tool. Each has its own slots, so a backlog on one tool delays no other.
type toolRunner struct {
	toolConn
	Tool
	worker  string
	version atomic.Int64

	slots chan struct{}
	// freed ends a pause early, when the tool's limit may have been our own call.
	freed   chan struct{}
	running sync.WaitGroup
	// left is closed once the runner will register no more.
	left chan struct{}
}

func newToolRunner(conn toolConn, tool Tool, worker string, slots int) *toolRunner {
	return &toolRunner{
		toolConn: conn, Tool: tool, worker: worker,
		slots: make(chan struct{}, slots), freed: make(chan struct{}, 1), left: make(chan struct{}),
	}
}

func (r *toolRunner) serve(ctx context.Context) error {
	if err := r.registerFirst(ctx); err != nil {
		close(r.left)
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	slog.Info("serving", "tool", r.tool, "version", r.version.Load())
	r.running.Go(func() { r.stayRegistered(ctx) })
	for r.takeSlot(ctx) {
		offer := r.pull(ctx)
		take := func() {
			if offer == nil || !r.takeOffer(ctx, offer) {
				<-r.slots
			}
		}
		// Starts overlap, unless the tool has a limit: its calls go one by one, in their order.
		if r.definition.MaxConcurrent > 0 || r.definition.CallsPerSecond > 0 {
			take()
		} else {
			r.running.Go(take)
		}
	}
	r.running.Wait()
	return nil
}

// registerFirst is the first registration, which waits for an orchestrator.
func (r *toolRunner) registerFirst(ctx context.Context) error {
	slow := time.AfterFunc(r.registerEvery, func() { slog.Warn("waiting for an orchestrator", "tool", r.tool) })
	defer slow.Stop()
	if err := r.register(ctx, false); err != nil {
		return fmt.Errorf("registering %s: %w", r.tool, err)
	}
	return nil
}

func (r *toolRunner) takeSlot(ctx context.Context) bool {
	select {
	case r.slots <- struct{}{}:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func (r *toolRunner) register(ctx context.Context, leaving bool) error {
	registered, err := ask[contracts.Registered](ctx, r.toolConn, contracts.VerbRegister,
		contracts.Register{Worker: r.worker, Tool: r.definition.Tool, Leaving: leaving})
	if err == nil {
		r.version.Store(int64(registered.Version))
	}
	return err
}

func (r *toolRunner) stayRegistered(ctx context.Context) {
	defer close(r.left)
	// A worker's tools register at the same moments, which wakes both sides once and not for each.
	for pause(ctx, r.registerEvery-time.Since(processBegan)%r.registerEvery) {
		if err := r.register(ctx, false); err != nil && !errors.Is(err, context.Canceled) {
			slog.Error("the orchestrator refuses the tool", "tool", r.tool, "error", err)
		}
	}
	// If this does not arrive, the orchestrator soon notices the silence.
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.resendAfter)
	defer cancel()
	_ = r.register(leaving, true)
}

package engine

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/sensitive"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/workers/internal/files"
)

// withGrace returns a context that ends a little later than ctx.
func withGrace(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return graced, func() {
		stop()
		cancel()
	}
}

// takeOffer asks to start an offer. It reports whether an attempt now holds the slot.
// An acknowledgement that is lost only brings a redelivery, which start answers with skip.
func (r *toolRunner) takeOffer(ctx context.Context, message *nats.Msg) bool {
	var offer contracts.Offer
	if err := json.Unmarshal(message.Data, &offer); err != nil {
		slog.Error("dropping a malformed offer", "tool", r.tool, "error", err)
		_ = message.Term()
		return false
	}
	claim := contracts.Claim{Call: offer.Call, Attempt: offer.Attempt, Token: rand.Text()}
	asked := time.Now()
	started, err := r.start(ctx, claim)
	if err == nil && started.Action == contracts.Run {
		_ = message.Ack()
		r.running.Go(func() {
			r.run(tracing.Resume(context.WithoutCancel(ctx), message.Header.Get(tracing.Header)), claim, started)
		})
		return true
	}
	if err != nil || time.Since(asked) >= r.resendAfter {
		// An earlier copy may have been granted, and its answer lost. Say that nothing ran.
		r.running.Go(func() { r.reportNotBegun(ctx, claim) })
	}
	r.decline(ctx, message, started)
	return false
}

// start returns Run only while most of the lease is left: a worker that was
// frozen after the answer must not begin what has since been given up.
func (r *toolRunner) start(ctx context.Context, claim contracts.Claim) (contracts.Started, error) {
	asking, cancel := withGrace(ctx, r.grace)
	defer cancel()
	for {
		asked := time.Now().Round(0) // the wall clock, which also counts a machine's sleep
		started, err := ask[contracts.Started](asking, r.toolConn, contracts.VerbStart,
			contracts.Start{Claim: claim, Worker: r.worker, Version: int(r.version.Load()), Asks: r.asks, Sandboxes: true})
		if err != nil || started.Action != contracts.Run || time.Since(asked) < started.Lease.Duration()/2 {
			return started, err
		}
	}
}

func (r *toolRunner) reportNotBegun(ctx context.Context, claim contracts.Claim) {
	ctx, cancel := withGrace(ctx, r.grace)
	defer cancel()
	_, _ = ask[contracts.Confirmed](ctx, r.toolConn, contracts.VerbFinish, contracts.Finish{
		Claim: claim, Outcome: contracts.NoEffect, Error: contracts.Errorf(contracts.ToolError, "The worker did not begin the attempt."),
	})
}

func (r *toolRunner) decline(ctx context.Context, message *nats.Msg, started contracts.Started) {
	switch {
	case started.Action == contracts.Skip:
		_ = message.Ack()
	case started.Busy:
		// The offer keeps its place at the head of the queue, and this worker waits instead.
		_ = message.Nak()
		select {
		case <-time.After(started.Delay.Duration()):
		case <-r.freed:
		case <-ctx.Done():
		}
	default:
		_ = message.NakWithDelay(max(started.Delay.Duration(), r.retryPause))
	}
}

// run holds a slot and the lease until the orchestrator has confirmed the outcome.
func (r *toolRunner) run(ctx context.Context, claim contracts.Claim, started contracts.Started) {
	defer r.freeSlot()
	ctx, span := r.startSpan(ctx, claim, started)
	ctx, progress := WithProgress(ctx)
	ctx, set := files.With(ctx)
	ctx = WithQuestions(ctx, started)
	handling, stopHandler := r.withTimeout(ctx, started.Timeout.Duration())
	defer stopHandler()
	renewing, stopRenewing := context.WithCancel(ctx)
	defer stopRenewing()
	go r.renew(renewing, claim, progress, dialogueOf(ctx), stopHandler)

	call := Call{
		ID: claim.Call, Attempt: claim.Attempt, Tool: r.tool,
		Task: started.Task, User: started.User, Tenant: started.Tenant, Sandbox: started.Sandbox, Callback: started.Callback,
		AccessToken: contracts.NewSecret(started.AccessToken),
	}
	var finish contracts.Finish
	t := transfer{r, claim}
	if err := t.fetch(handling, started.Files, set); err != nil {
		finish = notFetched(err)
	} else {
		finish = r.Attempt(handling, call, started.Arguments, started.Timeout.Duration())
		finish = t.store(ctx, finish, set, timeLeft(handling, started.Timeout.Duration()))
	}
	finish.Claim = claim
	endSpan(span, started, finish)
	// A program that embeds the worker has a handler of its own.
	log := slog.New(tracing.WithIDs(slog.Default().Handler())).With("tool", r.tool, "attempt", claim.Attempt)
	if finish.Outcome == contracts.Unknown && finish.Questions == nil {
		log.WarnContext(ctx, "an attempt ended without a definite outcome", "code", string(finish.Error.Code),
			"detail", sensitive.Text(finish.Detail, started.Arguments, started.Sensitive))
	}
	if err := r.report(ctx, finish); err != nil {
		log.ErrorContext(ctx, "the outcome could not be reported", "error", err)
	}
}

func (r *toolRunner) freeSlot() {
	<-r.slots
	select {
	case r.freed <- struct{}{}:
	default:
	}
}

// renew goes on through an outage, and so does the handler. A word of progress or an open question brings a renewal forward.
func (r *toolRunner) renew(ctx context.Context, claim contracts.Claim, progress Progress, questions *dialogue, stopHandler func()) {
	for rested := time.Duration(0); ; rested = r.renewEvery / 3 {
		renewal := contracts.Renew{Claim: claim}
		select {
		case renewal.Progress = <-progress:
		case <-questions.news:
		case <-time.After(r.renewEvery - rested):
		case <-ctx.Done():
			return
		}
		renewal.Question = questions.unanswered()
		renewed, err := ask[contracts.Renewed](ctx, r.toolConn, contracts.VerbRenew, renewal)
		if questions.hear(renewal.Question, renewed.Answer, err); renewed.Stop {
			stopHandler()
		}
		pause(ctx, r.renewEvery/3)
	}
}

func (r *toolRunner) report(ctx context.Context, finish contracts.Finish) error {
	if len(finish.Result) > contracts.ChunkBytes {
		for part := range slices.Chunk(finish.Result, contracts.ChunkBytes) {
			chunk := contracts.Chunk{Claim: finish.Claim, Index: finish.Chunks, Data: part}
			if _, err := ask[contracts.Confirmed](ctx, r.toolConn, contracts.VerbChunk, chunk); err != nil {
				return err
			}
			finish.Chunks++
		}
		finish.Result = nil
	}
	_, err := ask[contracts.Confirmed](ctx, r.toolConn, contracts.VerbFinish, finish)
	return err
}

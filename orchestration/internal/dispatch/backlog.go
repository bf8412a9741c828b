// Package dispatch is the orchestrator's use of NATS: the backlog, the worker
// protocol and the notices. Nothing here is the truth; the record is.
package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/record"
)

const (
	maxWorkersPerTool = 10_000
	electionTimeout   = 30 * time.Second
	// unpulledTimeout is short, since calls wait for the answer, and can do without it.
	unpulledTimeout = 250 * time.Millisecond
	// ackWait covers only the request to start. The lease covers the run.
	ackWait = 5 * time.Second
	// maxReordering is how much later than a queued call the oldest offer may be
	// before that call's offer counts as lost.
	maxReordering = delivery.RetryAfter + time.Second
)

// Backlog is the JetStream stream that holds the offers, with a consumer for each tool.
type Backlog struct {
	js       jetstream.JetStream
	replicas int
}

// NewBacklog creates the stream if it is missing.
func NewBacklog(ctx context.Context, conn *nats.Conn, replicas int) (*Backlog, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	backlog := &Backlog{js, replicas}
	// A cluster that has just started answers only once it has a leader.
	for deadline := time.Now().Add(electionTimeout); ; {
		trying, cancel := context.WithTimeout(ctx, time.Second)
		if _, err = backlog.stream(trying); err == nil {
			cancel()
			return backlog, nil
		}
		<-trying.Done()
		cancel()
		if ctx.Err() != nil || time.Now().After(deadline) {
			return nil, fmt.Errorf("creating the JetStream stream %s; is JetStream on? %w", contracts.Stream, err)
		}
	}
}

func (b *Backlog) stream(ctx context.Context) (jetstream.Stream, error) {
	stream, err := b.js.Stream(ctx, contracts.Stream)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	return b.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: contracts.Stream, Subjects: []string{contracts.VerbCall.Subjects()},
		Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew,
		MaxConsumers: definition.MaxTools, Replicas: b.replicas,
	})
}

// AddTool creates the tool's consumer if it is missing.
func (b *Backlog) AddTool(ctx context.Context, tool string) error {
	// To create or update one, the server compares it with all the others.
	if _, err := b.js.Consumer(ctx, contracts.Stream, contracts.Token(tool)); err == nil {
		return nil
	}
	_, err := b.js.CreateOrUpdateConsumer(ctx, contracts.Stream, jetstream.ConsumerConfig{
		Durable: contracts.Token(tool), FilterSubject: contracts.VerbCall.Subject(tool),
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait,
		MaxDeliver: -1, MaxAckPending: -1, MaxWaiting: maxWorkersPerTool,
	})
	return err
}

// Publish puts an offer on its tool's subject.
func (b *Backlog) Publish(ctx context.Context, offer delivery.Offer) error {
	message := nats.NewMsg(contracts.VerbCall.Subject(offer.Tool))
	ctx, span := tracing.Start(tracing.Resume(ctx, offer.Trace), "send "+message.Subject, trace.SpanKindProducer,
		tracing.System.String("nats"), tracing.Destination.String(message.Subject), tracing.MessageOperation.String("send"),
		tracing.Call.String(offer.Call), tracing.Attempt.Int(offer.Attempt))
	defer span.End()
	message.Data = jsonx.Must(offer.Offer)
	message.Header.Set(tracing.Header, tracing.Parent(ctx))
	_, err := b.js.PublishMsg(ctx, message)
	if err != nil {
		tracing.Fail(span, contracts.Unavailable)
	}
	return err
}

// Unpulled counts the offers of a tool that no worker has been given yet.
func (b *Backlog) Unpulled(ctx context.Context, tool string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, unpulledTimeout)
	defer cancel()
	consumer, err := b.js.Consumer(ctx, contracts.Stream, contracts.Token(tool))
	if err != nil {
		return 0, err
	}
	return int(consumer.CachedInfo().NumPending), nil
}

// Restore rebuilds from the record whatever NATS has lost, be it everything or
// the last messages before a power cut. It returns the offers to publish again.
func (b *Backlog) Restore(ctx context.Context, store *record.Store) ([]delivery.Delivery, error) {
	stream, err := b.stream(ctx)
	if err != nil {
		return nil, err
	}
	// One tool that gets no consumer must not stop the recovery of the others' calls.
	consumersErr := b.matchConsumers(ctx, stream, store)
	backlogged, err := store.Backlogged(ctx, time.Now().Add(-maxReordering))
	var again []delivery.Delivery
	for _, tool := range backlogged {
		oldest, err := oldestOffer(ctx, stream, tool)
		if err != nil {
			return again, err
		}
		// Offers leave in order, so a call that was queued before the oldest one has none.
		lost, err := store.Requeue(ctx, tool, oldest.Add(-maxReordering))
		if err != nil {
			return again, err
		}
		if len(lost) > 0 {
			slog.WarnContext(ctx, "NATS lacks queued calls; publishing them again", "tool", tool, "calls", len(lost))
		}
		again = append(again, lost...)
	}
	return again, errors.Join(consumersErr, err)
}

// oldestOffer returns when the first offer in a tool's backlog was queued, or now if there is none.
func oldestOffer(ctx context.Context, stream jetstream.Stream, tool string) (time.Time, error) {
	asked := time.Now()
	message, err := stream.GetMsg(ctx, 1, jetstream.WithGetMsgSubject(contracts.VerbCall.Subject(tool)))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return asked, nil
	} else if err != nil {
		return asked, err
	}
	var offer contracts.Offer
	if json.Unmarshal(message.Data, &offer) != nil {
		return message.Time, nil
	}
	return offer.QueuedAt, nil
}

package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/metrics"
)

// unknownTool stands for any name that a model has made up. No tool can have it.
const unknownTool = "(unknown)"

// transition is a call's step from one state to the next.
type transition struct {
	before, after call.Call
	at            time.Time
	tenant        string
	// attempt, closed and result are set if the step has ended an attempt, a request or the call.
	attempt   *api.AttemptEnded
	closed    api.RequestStatus
	result    call.Report
	previewed bool
}

func newTransition(committed lifecycle.Transition, at time.Time) *transition {
	t := &transition{before: committed.Before, after: committed.After, at: at}
	for _, effect := range committed.Effects {
		t.note(effect)
	}
	return t
}

func (t *transition) note(effect call.Effect) {
	switch effect := effect.(type) {
	case call.Close:
		t.closed = effect.Status
	case call.Report:
		t.result = effect
	case call.Record:
		switch data := effect.Data.(type) {
		case *api.AttemptEnded:
			if t.before.State == call.Running && data.Attempt == len(t.before.Attempts) {
				t.attempt = data
			}
		case *api.CallPreviewed:
			t.previewed = true
		}
	}
}

// clientTool stands for the names that clients choose, of which there is no end.
const clientTool = "(client)"

func (t *transition) tool() string {
	if t.after.Kind == string(definition.KindClientTool) {
		return clientTool
	}
	if t.after.ToolVersion == 0 && !builtin.Runs(t.after) {
		return unknownTool
	}
	return t.after.Tool
}

// outcome is that of a call which has ended.
func (t *transition) outcome() string {
	if t.previewed {
		return "previewed"
	}
	return cmp.Or(string(codeOf(t.result.Error)), string(contracts.Succeeded))
}

// requestKind is that of the request which was closed.
func (t *transition) requestKind() string {
	if t.before.State == call.Unknown {
		return string(api.KindOutcome)
	} else if t.before.ToolAsks() {
		return string(api.KindQuestion)
	}
	return string(t.before.State)
}

func (t *transition) count() {
	seconds := max(t.at.Sub(t.before.Since).Seconds(), 0)
	switch {
	case t.after.State == call.Running:
		metrics.QueueTime.WithLabelValues(t.tool()).Observe(seconds)
	case t.attempt != nil:
		metrics.AttemptTime.WithLabelValues(t.tool()).Observe(seconds)
		metrics.Attempts.WithLabelValues(t.tool(), string(t.attempt.Outcome)).Inc()
	case t.closed != "":
		metrics.RequestTime.WithLabelValues(t.requestKind(), string(t.closed)).Observe(seconds)
	}
	if t.after.State == call.Ended {
		metrics.Calls.WithLabelValues(t.tool(), t.outcome()).Inc()
	}
}

// traceState emits the time that the call has spent in the state which it leaves.
func (t *transition) traceState() {
	span := tracing.Long{Parent: t.after.Trace, Start: t.before.Since}
	if span.IsZero() || span.Start.Equal(t.at) {
		return
	}
	switch state := t.before.State; {
	case t.closed != "" && t.attempt == nil:
		span.Emit("wait "+t.requestKind(), t.at, "", t.attributes(tracing.Request.String(t.before.Request), tracing.Outcome.String(string(t.closed)))...)
	case t.attempt != nil:
		span.Emit("attempt", t.at, codeOf(t.attempt.Error),
			t.attributes(tracing.Attempt.Int(t.attempt.Attempt), tracing.Outcome.String(string(t.attempt.Outcome)))...)
	case state == call.Accepted:
		span.Emit("wait callback", t.at, "", t.attributes()...)
	case state == call.Held:
		span.Emit("wait "+string(t.before.Hold.Kind), t.at, "", t.attributes()...)
	case state == call.Queued, state == call.Backoff:
		span.Emit(string(state), t.at, "", t.attributes(tracing.Attempt.Int(t.before.NextAttempt()))...)
	}
}

func (t *transition) traceCall() {
	if t.after.State != call.Ended {
		return
	}
	name, attrs := "call "+t.tool(), t.attributes(tracing.Outcome.String(t.outcome()))
	if step := t.after.Step; step != "" {
		withoutIndex, _, _ := strings.Cut(step, "[")
		name, attrs = "step "+withoutIndex, append(attrs, tracing.Step.String(step))
	}
	if t.after.Kind == string(definition.KindAgent) {
		name, attrs = "invoke_agent "+t.after.Tool, append(attrs, tracing.Operation.String("invoke_agent"), tracing.Agent.String(t.after.Tool))
	}
	t.after.Span.Emit(name, t.at, codeOf(t.result.Error), attrs...)
}

func (t *transition) attributes(more ...attribute.KeyValue) []attribute.KeyValue {
	return withTenant(t.tenant, append(more, tracing.Task.String(t.after.Task), tracing.Call.String(t.after.ID), tracing.Tool.String(t.tool()))...)
}

// log gives codes and no messages, which may quote content.
func (t *transition) log() {
	level, code := slog.LevelDebug, codeOf(t.result.Error)
	if t.attempt != nil {
		code = cmp.Or(code, codeOf(t.attempt.Error))
	}
	if t.after.State == call.Unknown {
		level = slog.LevelWarn
	} else if code != "" {
		level = slog.LevelInfo
	}
	if slog.Default().Enabled(context.Background(), level) {
		slog.Log(logContext(t.after.Trace, t.tenant, t.after.Task, t.after.ID), level, "a call has changed state",
			withCode(code, "tool", t.tool(), "from", string(t.before.State), "to", string(t.after.State))...)
	}
}

func codeOf(cause *contracts.Error) contracts.Code {
	if cause == nil {
		return ""
	}
	return cause.Code
}

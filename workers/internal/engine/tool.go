// Package engine is a worker: it speaks the protocol and runs handlers. The
// SDK, its test harness and the worker program are all built on it.
package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/callbackurl"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/workers/internal/files"
)

const maxMessageBytes = 16 << 10

// Handler runs one attempt on arguments that have passed the tool's schema.
type Handler func(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error)

// Tool is a definition and its handler, or the reason why there is none.
type Tool struct {
	definition schema.Tool
	handler    Handler
	err        error
	// source counts from 1, and is 0 for a tool that never changes.
	source int
	asks   bool
}

// NewTool checks the definition. A fault shows in [Tool.Definition].
func NewTool(definition contracts.Tool, handler Handler) Tool {
	checked, err := schema.NewTool(definition)
	return Tool{definition: checked, handler: handler, err: err}
}

// BrokenTool stands for a tool that could not be made, so that a worker fails at start and says why.
func BrokenTool(err error) Tool { return Tool{err: err} }

// Definition returns the tool with its defaults filled in.
func (t Tool) Definition() (schema.Tool, error) {
	if t.handler == nil && t.err == nil {
		return t.definition, errors.New("a tool has no handler")
	}
	return t.definition, t.err
}

// WithoutSchema returns the tool without its compiled schema, which adds up over hundreds
// of tools. Serving does not need it, since the orchestrator checks the arguments.
func (t Tool) WithoutSchema() Tool {
	t.definition.Schema = nil
	return t
}

// Call is what a handler may know of its call.
type Call struct {
	ID       string
	Attempt  int
	Tool     string
	Task     string
	User     string
	Callback string
	Tenant   string

	AccessToken contracts.Secret
	Sandbox     string
}

type callKey struct{}

// CallOf returns the call that a handler's context belongs to.
func CallOf(ctx context.Context) Call {
	call, _ := ctx.Value(callKey{}).(Call)
	return call
}

// Verdict is an error with which a handler says what became of its attempt.
type Verdict struct {
	Outcome    contracts.Outcome
	Code       contracts.Code
	Message    string
	RetryAfter time.Duration
	// DroppedBytes, with Succeeded, is the size of a result that was too large to read.
	DroppedBytes int
	// OnlyThisAttempt, with Failed, says that nothing is known of what an earlier attempt did.
	OnlyThisAttempt bool
	// TokenRefused goes with NoEffect.
	TokenRefused bool
	// Response goes with Accepted.
	Response json.RawMessage
}

// Accept says that the work has been taken on, and is not done.
func Accept(response json.RawMessage) *Verdict {
	return &Verdict{Outcome: contracts.Accepted, Message: "the call has been accepted", Response: response}
}

func (v *Verdict) Error() string { return v.Message }

// Attempt runs the handler under a time-out, and says what is known of the outcome.
func (t Tool) Attempt(ctx context.Context, call Call, arguments json.RawMessage, timeout time.Duration) contracts.Finish {
	if t.definition.Connection != "" && call.AccessToken.Reveal() == "" {
		return withoutToken(t.definition.Connection)
	}
	ctx, cancel := t.withTimeout(context.WithValue(ctx, callKey{}, call), timeout)
	defer cancel()
	// A goroutine of its own, so that not even runtime.Goexit can skip the report.
	finished := make(chan contracts.Finish)
	go func() {
		finish := unknown(contracts.Panic, "The tool crashed.")
		defer func() {
			if cause := recover(); cause != nil {
				finish.Detail = fmt.Sprintf("panic: %v\n\n%s", cause, debug.Stack())
			}
			finish.Detail = text.Clip(Hide(ctx, finish.Detail), maxMessageBytes)
			finished <- finish
		}()
		if result, err := t.handler(ctx, arguments); err != nil {
			finish = t.failure(ctx, err, timeout)
		} else {
			finish = success(ctx, result)
		}
	}()
	return callbackurl.HideInReport(<-finished)
}

func success(ctx context.Context, result json.RawMessage) contracts.Finish {
	result = hideInResult(ctx, result)
	files.Of(ctx).Rewrite(hidden(ctx).File)
	if size := len(api.Text(result)); size > contracts.MaxResultBytes {
		return contracts.Finish{Outcome: contracts.Succeeded, DroppedBytes: size}
	}
	return contracts.Finish{Outcome: contracts.Succeeded, Result: jsonx.Shallow(result)}
}

func (t Tool) failure(ctx context.Context, err error, timeout time.Duration) (finish contracts.Finish) {
	if questions, asked := errors.AsType[*Questions](err); asked {
		return questions.finish(ctx)
	}
	verdict, given := errors.AsType[*Verdict](err)
	switch {
	case given && verdict.Outcome == contracts.Accepted:
		finish = success(ctx, verdict.Response)
		finish.Accepted, finish.DroppedBytes = true, max(finish.DroppedBytes, verdict.DroppedBytes)
		return finish
	case given && verdict.Outcome == contracts.Succeeded:
		return contracts.Finish{Outcome: contracts.Succeeded, DroppedBytes: verdict.DroppedBytes}
	case given && (verdict.Outcome != contracts.Unknown || ctx.Err() == nil):
		finish = contracts.Finish{
			Outcome: t.outcome(verdict, CallOf(ctx)), RetryAfter: contracts.ToMillis(verdict.RetryAfter),
			Error: &contracts.Error{Code: cmp.Or(verdict.Code, contracts.ToolError), Message: text.Clip(Hide(ctx, verdict.Message), maxMessageBytes)},

			TokenRefused: verdict.TokenRefused && t.definition.Connection != "",
		}
	case errors.Is(context.Cause(ctx), context.DeadlineExceeded):
		finish = unknown(contracts.Timeout, fmt.Sprintf("The call timed out after %s.", timeout))
	case ctx.Err() != nil:
		finish = unknown(contracts.Cancelled, "The attempt was stopped.")
	default:
		finish = unknown(contracts.ToolError, "The tool ran into an internal error.")
	}
	if Hide(ctx, err.Error()) != finish.Error.Message {
		finish.Detail = err.Error()
	}
	return finish
}

// outcome keeps the failure of a repeat from ending a call whose first attempt may have had the effect.
// The orchestrator knows whether it may have: when the attempts run out, it asks a person if so, and fails the call if not.
func (t Tool) outcome(verdict *Verdict, call Call) contracts.Outcome {
	repeat := t.definition.Effect == contracts.Idempotent && call.Attempt > 1
	if verdict.Outcome == contracts.Failed && verdict.OnlyThisAttempt && repeat {
		return contracts.NoEffect
	}
	return verdict.Outcome
}

func unknown(code contracts.Code, message string) contracts.Finish {
	return contracts.Finish{Outcome: contracts.Unknown, Error: &contracts.Error{Code: code, Message: message}}
}

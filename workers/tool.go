package workers

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/files"
)

// The effects that a tool can have. See [contracts.Effect].
const (
	Read       = contracts.Read
	Idempotent = contracts.Idempotent
	Write      = contracts.Write
)

// Spec describes a tool. Only Name is required.
type Spec struct {
	Name        string
	Description string
	// Effect is Write unless it is set.
	Effect contracts.Effect
	// Summary is what an approver reads, such as "Refund {amount} EUR on order {order}".
	Summary string

	// Untrusted says that the results may hold a stranger's words. Policy can ask whether a task has read one.
	Untrusted bool
	// Sensitive names the arguments that are masked in logs, spans and webhooks.
	Sensitive []string

	// Timeout bounds one attempt. The default is 30 seconds.
	Timeout time.Duration
	// QueueTimeout bounds an attempt's wait for a worker. The default is 24 hours.
	QueueTimeout time.Duration
	// Attempts is 3 by default. Backoff, half a second by default, doubles after each.
	Attempts int
	Backoff  time.Duration

	// MaxConcurrent and CallsPerSecond hold across all workers. Zero means no limit.
	MaxConcurrent  int
	CallsPerSecond float64

	// Connection names an outside service in the orchestrator's file. Each call then has the user's own [Call.AccessToken].
	Connection string

	// Callback lets the tool finish a call later.
	Callback *Callback
	// Shorten is a CEL expression over result and args, whose value a model reads in place of the result.
	Shorten string
}

// Tool is a function that a worker can serve. If it was made wrongly, [Main] and [Serve] say so at start.
type Tool engine.Tool

// Func makes a tool of a function. Its schema is derived from the struct Args.
// A field is required unless its json tag says omitempty or omitzero, and these tags add to it:
//
//	doc:"The article number."   format:"email"   pattern:"^[0-9]{5}$"   enum:"s,m,l"
//	minimum:"1"   maximum:"10"   minLength:"1"   maxLength:"80"   minItems:"1"   maxItems:"5"
//
// The arguments and the result may hold a [File].
//
// The model reads the result as JSON, and a string as plain text. Return [Fail]
// or [Retry] to say what became of the attempt. Any other error, like a panic,
// leaves that open: a Read or Idempotent tool is tried again, a Write waits for
// a person, and the error's text goes to the record but not to the model.
func Func[Args, Result any](spec Spec, handler func(context.Context, Args) (Result, error)) Tool {
	parameters, err := schemaOf[Args]()
	if err != nil {
		return Tool(engine.BrokenTool(fmt.Errorf("tool %q: %w", spec.Name, err)))
	}
	return Raw(spec, parameters, func(ctx context.Context, arguments json.RawMessage) (Result, error) {
		var args Args
		if err := files.Decode[File](arguments, &args, files.Of(ctx)); err != nil {
			var none Result
			return none, &engine.Verdict{Outcome: contracts.Failed, Code: contracts.InvalidArguments, Message: err.Error(), OnlyThisAttempt: true}
		}
		return handler(ctx, args)
	})
}

// Raw is [Func] with a JSON Schema of your own. The handler gets the validated bytes.
func Raw[Result any](spec Spec, parameters json.RawMessage, handler func(context.Context, json.RawMessage) (Result, error)) Tool {
	return Tool(engine.NewTool(contracts.Tool{
		Name: spec.Name, Description: spec.Description, Parameters: parameters, Effect: spec.Effect, Summary: spec.Summary,
		Untrusted: spec.Untrusted, Sensitive: spec.Sensitive, Connection: spec.Connection,
		Timeout: contracts.ToMillis(spec.Timeout), QueueTimeout: contracts.ToMillis(spec.QueueTimeout),
		Attempts: spec.Attempts, Backoff: contracts.ToMillis(spec.Backoff),
		MaxConcurrent: spec.MaxConcurrent, CallsPerSecond: spec.CallsPerSecond, Callback: spec.Callback.onTheWire(), Shorten: spec.Shorten,
	}, func(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
		result, err := handler(ctx, arguments)
		if err != nil {
			return nil, err
		}
		return files.Encode[File](result, files.Of(ctx).Attach)
	}))
}

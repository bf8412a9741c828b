// Package workertest runs a tool in a test, with no servers and no model. It
// uses the orchestrator's validation and the worker's executor.
package workertest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"testing"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/workers"
	"callyard.dev/callyard/workers/internal/engine"
)

// Result is how one attempt ended.
type Result struct {
	// Outcome is [contracts.Accepted] if the handler has returned [workers.Accepted].
	Outcome contracts.Outcome
	// Value is the result of an attempt that succeeded, or the response of one that was accepted.
	Value json.RawMessage
	// Error is what the model would be told, and Detail what only the record would hold.
	Error  *contracts.Error
	Detail string
	// Progress is the last that the handler has reported.
	Progress string
}

// Run makes the first attempt at a new call. The arguments are JSON text in a
// string, or any value that encodes to an object. Arguments that fail the
// schema never reach the handler: the outcome is Failed, with [contracts.InvalidArguments].
func Run(t testing.TB, tool workers.Tool, arguments any) Result {
	t.Helper()
	return RunAs(t, workers.Call{}, tool, arguments)
}

// RunAs is [Run] for a given call, such as a second attempt under the same id.
func RunAs(t testing.TB, call workers.Call, tool workers.Tool, arguments any) Result {
	t.Helper()
	definition, err := engine.Tool(tool).Definition()
	if err != nil {
		t.Fatal(err)
	}
	text, isText := arguments.(string)
	if !isText {
		text = string(jsonx.Must(arguments))
	}
	checked, err := definition.Schema.Check([]byte(text))
	if err != nil {
		return Result{Outcome: contracts.Failed, Error: contracts.Errorf(contracts.InvalidArguments, "%v", err)}
	}
	call.ID, call.Attempt, call.Tool = cmp.Or(call.ID, "call_"+rand.Text()), cmp.Or(call.Attempt, 1), definition.Name
	ctx, progress := engine.WithProgress(t.Context())
	finish := engine.Tool(tool).Attempt(ctx, engine.Call(call), checked, definition.Timeout.Duration())
	if finish.DroppedBytes > 0 {
		t.Fatalf("the result has %d bytes, and the limit is %d", finish.DroppedBytes, contracts.MaxResultBytes)
	}
	if finish.Accepted {
		finish.Outcome = contracts.Accepted
	}
	return Result{finish.Outcome, finish.Result, finish.Error, finish.Detail, progress.Take()}
}

// Value is [Run] for an attempt that must succeed. It returns the result as a T.
func Value[T any](t testing.TB, tool workers.Tool, arguments any) (value T) {
	t.Helper()
	result := Run(t, tool, arguments)
	if result.Outcome != contracts.Succeeded {
		t.Fatalf("the attempt's outcome is %s: %v %s", result.Outcome, result.Error, result.Detail)
	}
	if err := jsonx.Unmarshal(result.Value, &value); err != nil {
		t.Fatalf("decoding the result %s: %v", result.Value, err)
	}
	return value
}

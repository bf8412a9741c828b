// Package workertest runs a tool in a test, with no servers and no model. It
// uses the orchestrator's validation and the worker's executor.
package workertest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"testing"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/workers"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/files"
)

// AccessToken is what a tool with a connection gets, unless the call of [RunAs] has another.
const AccessToken = "workertest-access-token"

// Result is how one attempt ended.
type Result struct {
	// Outcome is [contracts.Accepted] if the handler has returned [workers.Accepted].
	Outcome contracts.Outcome
	// Value is the result of an attempt that succeeded, or the response of one that was accepted.
	Value json.RawMessage
	// Error is what the model would be told, and Detail what only the record would hold.
	Error  *contracts.Error
	Detail string
	// TokenRefused says that the handler has returned [workers.ErrTokenRefused].
	TokenRefused bool
	// Progress is the last that the handler has reported.
	Progress string
	// Files are those in the result, by the ids that stand for them in Value.
	Files map[string]workers.File
}

// Run makes the first attempt at a new call. The arguments are JSON text in a
// string, or any value that encodes to an object, which may hold a [workers.File]. Arguments
// that fail the schema never reach the handler: the outcome is Failed, with [contracts.InvalidArguments].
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
	ctx, set := files.With(t.Context())
	checked, err := definition.Schema.Check(encode(t, arguments, set))
	if err != nil {
		return Result{Outcome: contracts.Failed, Error: contracts.Errorf(contracts.InvalidArguments, "%v", err)}
	}
	call.ID, call.Attempt, call.Tool = cmp.Or(call.ID, "call_"+rand.Text()), cmp.Or(call.Attempt, 1), definition.Name
	if definition.Connection != "" {
		call.AccessToken = cmp.Or(call.AccessToken, contracts.NewSecret(AccessToken))
	}
	ctx, progress := engine.WithProgress(ctx)
	finish := engine.Tool(tool).Attempt(ctx, engine.Call(call), checked, definition.Timeout.Duration())
	if finish.DroppedBytes > 0 {
		t.Fatalf("the result has %d bytes, and the limit is %d", finish.DroppedBytes, contracts.MaxResultBytes)
	}
	var stored map[string]workers.File
	finish = set.Store(finish, func(index int, file files.File) (string, error) {
		if index == 0 {
			stored = map[string]workers.File{}
		}
		id := fmt.Sprint("file_result_", index)
		stored[id] = workers.File(file)
		return id, nil
	})
	if finish.Accepted {
		finish.Outcome = contracts.Accepted
	}
	return Result{finish.Outcome, finish.Result, finish.Error, finish.Detail, finish.TokenRefused, progress.Take(), stored}
}

// encode returns the arguments as JSON, and gives the attempt the files in them.
func encode(t testing.TB, arguments any, set *files.Set) []byte {
	t.Helper()
	if text, isText := arguments.(string); isText {
		return []byte(text)
	}
	encoded, err := files.Encode[workers.File](arguments, func(file files.File) string {
		id := fmt.Sprint("file_argument_", len(set.Given))
		set.Given[id] = file
		return id
	})
	if err != nil {
		t.Fatalf("encoding the arguments: %v", err)
	}
	return encoded
}

// Value is [Run] for an attempt that must succeed. It returns the result as a T, with its files.
func Value[T any](t testing.TB, tool workers.Tool, arguments any) (value T) {
	t.Helper()
	result := Run(t, tool, arguments)
	if result.Outcome != contracts.Succeeded {
		t.Fatalf("the attempt's outcome is %s: %v %s", result.Outcome, result.Error, result.Detail)
	}
	stored := files.Set{Given: map[string]files.File{}}
	for id, file := range result.Files {
		stored.Given[id] = files.File(file)
	}
	if err := files.Decode[workers.File](result.Value, &value, &stored); err != nil {
		t.Fatalf("decoding the result %s: %v", result.Value, err)
	}
	return value
}

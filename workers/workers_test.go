package workers_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/workers"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/workertest"
)

type line struct {
	Count int `json:"count" minimum:"1" enum:"1,2"`
}

type order struct {
	ID    int64     `json:"id" doc:"The order's number."`
	Mail  []string  `json:"mail,omitempty" format:"email" maxItems:"2"`
	Lines []line    `json:"lines,omitempty"`
	Due   time.Time `json:"due,omitzero"`
}

func echo(_ context.Context, o order) (order, error) { return o, nil }

func TestTheSchemaComesFromTheStruct(t *testing.T) {
	definition, err := engine.Tool(workers.Func(workers.Spec{Name: "echo"}, echo)).Definition()
	require.NoError(t, err)
	assert.JSONEq(t, `{"type":"object","required":["id"],"additionalProperties":false,"properties":{
		"id":{"type":"integer","description":"The order's number."},
		"mail":{"type":"array","maxItems":2,"items":{"type":"string","format":"email"}},
		"lines":{"type":"array","items":{"type":"object","required":["count"],"additionalProperties":false,
			"properties":{"count":{"type":"integer","minimum":1,"enum":[1,2]}}}},
		"due":{"type":"string","format":"date-time"}}}`, string(definition.Parameters))
}

func TestTheSchemaAsksForWhatTheDecoderReads(t *testing.T) {
	type arguments struct {
		ID      uuid.UUID        `json:"id" format:"uuid"`
		Hosts   []*netip.Addr    `json:"hosts"`
		Account int64            `json:"account,string"`
		Wei     *big.Int         `json:"wei"`
		Extra   *json.RawMessage `json:"extra"`
	}
	tool := workers.Func(workers.Spec{Name: "echo"}, func(_ context.Context, a arguments) (arguments, error) { return a, nil })
	const given = `{"id":"6ba7b810-9dad-11d1-80b4-00c04fd430c8","hosts":["::1"],"account":"17","wei":100000000000000000001,"extra":[1]}`
	assert.Equal(t, given, string(workertest.Value[json.RawMessage](t, tool, given)))
	assert.ErrorContains(t, workertest.Run(t, tool, strings.Replace(given, "6ba7", "", 1)).Error, "/id: ")
}

func TestArgumentsAreCheckedAndExact(t *testing.T) {
	tool := workers.Func(workers.Spec{Name: "echo"}, echo)
	assert.EqualValues(t, 9007199254740993, workertest.Value[order](t, tool, `{"id":9007199254740993}`).ID)
	assert.EqualValues(t, 7, workertest.Value[order](t, tool, `{"id":7.0}`).ID)
	for _, bad := range []string{`{"id":1,"mail":["nobody"]}`, `{"id":99999999999999999999}`} {
		result := workertest.Run(t, tool, bad)
		assert.Equal(t, contracts.Failed, result.Outcome)
		assert.ErrorIs(t, result.Error, contracts.InvalidArguments)
	}
}

func TestWhatAHandlerDoesDecidesTheOutcome(t *testing.T) {
	for _, c := range []struct {
		handler         func(context.Context) error
		outcome         contracts.Outcome
		message, detail string
	}{
		{func(context.Context) error { return workers.Fail("sold out") }, contracts.Failed, "sold out", ""},
		{func(context.Context) error { return fmt.Errorf("stock: %w", workers.Retry(0, "busy")) }, contracts.NoEffect, "busy", "stock: busy"},
		{func(context.Context) error { return errors.New("password wrong") }, contracts.Unknown, "The tool ran into an internal error.", "password wrong"},
		{func(context.Context) error { panic("boom") }, contracts.Unknown, "The tool crashed.", "panic: boom"},
		{func(context.Context) error { runtime.Goexit(); return nil }, contracts.Unknown, "The tool crashed.", ""},
		{func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, contracts.Unknown, "The call timed out after 200ms.", "deadline"},
	} {
		tool := workers.Func(workers.Spec{Name: "t", Timeout: 200 * time.Millisecond},
			func(ctx context.Context, _ struct{}) (any, error) { return nil, c.handler(ctx) })
		result := workertest.Run(t, tool, "{}")
		assert.Equal(t, c.outcome, result.Outcome)
		assert.Equal(t, c.message, result.Error.Message)
		assert.Contains(t, result.Detail, c.detail)
	}
}

func TestAHandlerCanAcceptACall(t *testing.T) {
	tool := workers.Func(workers.Spec{Name: "t", Callback: &workers.Callback{}}, func(ctx context.Context, _ struct{}) (any, error) {
		workers.Progress(ctx, "%d of 2", 1)
		workers.Progress(ctx, "%d of 2", 2)
		return nil, fmt.Errorf("ordering: %w", workers.Accepted(map[string]string{"notify": workers.CallOf(ctx).Callback}))
	})
	assert.Equal(t, workertest.Result{Outcome: contracts.Accepted, Value: []byte(`{"notify":"http://callyard/1"}`), Progress: "2 of 2"},
		workertest.RunAs(t, workers.Call{Callback: "http://callyard/1"}, tool, "{}"))
}

func TestAHandlerKnowsItsCall(t *testing.T) {
	tool := workers.Func(workers.Spec{Name: "t"}, func(ctx context.Context, _ struct{}) (string, error) {
		_, hasDeadline := ctx.Deadline()
		return fmt.Sprint(workers.CallOf(ctx), hasDeadline), nil
	})
	result := workertest.RunAs(t, workers.Call{ID: "call_1", Attempt: 2, Task: "task_1", User: "u", Tenant: "acme"}, tool, "{}")
	assert.JSONEq(t, `"{call_1 2 t task_1 u  acme  } true"`, string(result.Value))
}

func TestAWorkerFailsAtStartOnABadTool(t *testing.T) {
	good := workers.Func(workers.Spec{Name: "echo"}, echo)
	notAStruct := workers.Func(workers.Spec{Name: "n"}, func(context.Context, int) (int, error) { return 0, nil })
	err := workers.Serve(t.Context(), workers.Options{}, good, good, notAStruct)
	assert.ErrorContains(t, err, `two tools are named "echo"`)
	assert.ErrorContains(t, err, `tool "n": the arguments must be a struct`)
}

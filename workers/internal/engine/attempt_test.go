package engine

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
)

func TestTheLeaseIsRenewedUntilTheFinishIsConfirmed(t *testing.T) {
	o := newFakeOrchestrator(t)
	tool, release := held(t, contracts.Tool{Name: "mail"})
	w := o.newWorker(tool)
	w.renewEvery = soon
	o.serve(w)

	claim := o.run("mail", "call_1").Claim
	renewal := o.nextRenew()
	assert.Equal(t, claim, renewal.body)

	release()
	finish := o.nextFinish()
	renewal.answer(contracts.Renewed{})
	o.renew(2)
	assert.Equal(t, contracts.Succeeded, finish.body.Outcome)
	finish.answer(contracts.Confirmed{})
}

func TestAWorkerSaysThatItKnowsOfSandboxesAndPassesTheNameOn(t *testing.T) {
	o := newFakeOrchestrator(t)
	o.serve(o.newWorker(NewTool(contracts.Tool{Name: "mail"}, func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		return json.Marshal(CallOf(ctx).Sandbox)
	})))
	o.offer("mail", "call_1")
	start := o.nextStart()
	assert.True(t, start.body.Sandboxes)
	start.answer(contracts.Started{
		Action: contracts.Run, Arguments: []byte("{}"), Sandbox: "sandbox_1", Timeout: contracts.ToMillis(time.Minute), Lease: contracts.ToMillis(contracts.Lease),
	})
	assert.JSONEq(t, `"sandbox_1"`, string(o.confirmFinish().Result))
}

func TestProgressBringsARenewalForward(t *testing.T) {
	o := newFakeOrchestrator(t)
	tool, release := held(t, contracts.Tool{Name: "mail"})
	wait := tool.handler
	tool.handler = func(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
		ReportProgress(ctx, "Half")
		return wait(ctx, arguments)
	}
	w := o.newWorker(tool)
	w.renewEvery = time.Hour
	o.serve(w)

	claim := o.run("mail", "call_1").Claim
	renewal := next[contracts.Renew](o, contracts.VerbRenew)
	assert.Equal(t, contracts.Renew{Claim: claim, Progress: "Half"}, renewal.body)
	renewal.answer(contracts.Renewed{})
	release()
	o.nextFinish().answer(contracts.Confirmed{})
}

func TestStopEndsTheHandler(t *testing.T) {
	o := newFakeOrchestrator(t)
	tool, _ := held(t, contracts.Tool{Name: "mail"})
	w := o.newWorker(tool)
	w.renewEvery = soon
	o.serve(w)

	o.run("mail", "call_1")
	o.nextRenew().answer(contracts.Renewed{Stop: true})
	finish := o.confirmFinish()
	assert.Equal(t, contracts.Unknown, finish.Outcome)
	assert.ErrorIs(t, finish.Error, contracts.Cancelled)
}

func TestATimeOutHasNoDefiniteOutcome(t *testing.T) {
	o := newFakeOrchestrator(t)
	tool, _ := held(t, contracts.Tool{Name: "mail"})
	o.serve(o.newWorker(tool))

	o.offer("mail", "call_1")
	started := granted()
	started.Timeout = 5
	o.nextStart().answer(started)
	finish := o.confirmFinish()
	assert.Equal(t, contracts.Unknown, finish.Outcome)
	assert.Equal(t, contracts.Errorf(contracts.Timeout, "The call timed out after 5ms."), finish.Error)
}

func TestHowAHandlerEndsDecidesTheOutcome(t *testing.T) {
	crashed := unknown(contracts.Panic, "The tool crashed.")
	cases := map[string]struct {
		handler func() error
		want    contracts.Finish
		detail  string
	}{
		"panic":  {func() error { panic("boom") }, crashed, "panic: boom"},
		"goexit": {func() error { runtime.Goexit(); return nil }, crashed, ""},
		"error": {
			func() error { return errors.New("disk full") },
			unknown(contracts.ToolError, "The tool ran into an internal error."), "disk full",
		},
		"failed": {
			func() error { return &Verdict{Outcome: contracts.Failed, Message: "No such order."} },
			contracts.Finish{Outcome: contracts.Failed, Error: contracts.Errorf(contracts.ToolError, "No such order.")}, "",
		},
		"no effect": {
			func() error { return &Verdict{Outcome: contracts.NoEffect, Message: "Busy.", RetryAfter: time.Second} },
			contracts.Finish{Outcome: contracts.NoEffect, Error: contracts.Errorf(contracts.ToolError, "Busy."), RetryAfter: 1000}, "",
		},
	}
	o := newFakeOrchestrator(t)
	w := o.newWorker(NewTool(contracts.Tool{Name: "mail"}, func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		return nil, cases[CallOf(ctx).ID].handler()
	}))
	w.Concurrency = 1 // so each case also shows that the one before gave its slot back
	o.serve(w)

	for name, c := range cases {
		c.want.Claim = o.run("mail", name).Claim
		finish := o.confirmFinish()
		firstLine, _, _ := strings.Cut(finish.Detail, "\n")
		assert.Equal(t, c.detail, firstLine, name)
		finish.Detail = ""
		assert.Equal(t, c.want, finish, name)
	}
}

// jsonText returns a JSON string that takes so many bytes with its quotes.
func jsonText(size int) string { return string(jsonx.Must(strings.Repeat("x", size-len(`""`)))) }

func TestALargeResultGoesInChunks(t *testing.T) {
	o := newFakeOrchestrator(t)
	result := jsonText(2*contracts.ChunkBytes + 1)
	o.serve(o.newWorker(returning("export", result)))

	claim := o.run("export", "call_1").Claim
	var joined []byte
	for index, size := range []int{contracts.ChunkBytes, contracts.ChunkBytes, 1} {
		chunk := next[contracts.Chunk](o, contracts.VerbChunk)
		assert.Equal(t, claim, chunk.body.Claim)
		assert.Equal(t, index, chunk.body.Index)
		require.Equal(t, size, len(chunk.body.Data))
		assert.Empty(t, o.requests[contracts.VerbFinish], "the finish waits for every confirmation")
		joined = append(joined, chunk.body.Data...)
		chunk.answer(contracts.Confirmed{})
	}
	assert.True(t, result == string(joined), "the chunks make up the result")
	assert.Equal(t, contracts.Finish{Claim: claim, Outcome: contracts.Succeeded, Chunks: 3}, o.confirmFinish())
}

func TestAResultThatFitsOneMessageOrNoneHasNoChunks(t *testing.T) {
	o := newFakeOrchestrator(t)
	const tooLarge = contracts.MaxResultBytes + 1
	o.serve(o.newWorker(returning("fits", jsonText(contracts.ChunkBytes)), returning("huge", jsonText(tooLarge+len(`""`)))))

	o.run("fits", "call_1")
	assert.Equal(t, contracts.ChunkBytes, len(o.confirmFinish().Result))

	claim := o.run("huge", "call_2").Claim
	assert.Equal(t, contracts.Finish{Claim: claim, Outcome: contracts.Succeeded, DroppedBytes: tooLarge}, o.confirmFinish())
	assert.Empty(t, o.requests[contracts.VerbChunk])
}

package openaiapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/rejoin"
	"callyard.dev/callyard/orchestration/internal/task"
)

// reply reads a task's events from a client's message up to the next thing that
// the user must respond to. A repeat reads the same events, and so gets the same reply.
type reply struct {
	httpkit.Services
	rejoin.Place
	caller task.Caller
	asked  request
	// maxWait is how long a wait for somebody other than the user may go on before it is the reply. Negative is for ever.
	maxWait time.Duration

	text streamText
	// seen is the last stored event that has been read.
	seen int64
	// handedOutAt is what had been seen when the client's calls were last looked for.
	handedOutAt int64
	// mustCall says that the model's present reply is not accepted without a call.
	mustCall bool
	// waits are the open requests to others than the user, and waitingSince is when the first was seen.
	waits        []api.Request
	waitingSince time.Time

	// The rest is the outcome. With no calls, no request and no failure, content is the answer.
	content string
	calls   []api.ModelCall
	request *api.Request
	failure *contracts.Error
	usage   api.Usage
}

func (s server) newReply(in httpkit.Admitted, place rejoin.Place, asked request) *reply {
	r := &reply{Services: s.Services, Place: place, caller: in.Caller, asked: asked, maxWait: in.Wait, text: streamText{stop: place.Stop}}
	if asked.stream {
		r.maxWait = -1
	}
	return r
}

// whole reads a reply that is not streamed.
func (r *reply) whole(ctx context.Context) error {
	if err := r.read(ctx, func(string) error { return nil }); err != nil {
		return errors.Join(err, r.Rejoin.Unanswered(ctx, r.caller, r.asked.chat, r.Place))
	}
	if r.failure != nil {
		return r.fault(ctx)
	}
	return nil
}

// fault is the error of a task that has failed. The Vercel AI SDK retries any server's error
// whatever the headers say, and does not mark the retry. So it gets none where that could act twice.
func (r *reply) fault(ctx context.Context) *apiError {
	fault := failed(r.failure)
	if r.asked.chat.Named && fault.status == http.StatusBadGateway {
		if twice, err := r.Rejoin.RetryMayActTwice(ctx, r.caller, r.asked.chat, r.Place); twice || err != nil {
			fault.status = http.StatusUnprocessableEntity
		}
	}
	return fault
}

// stream sends the frames that there are for each new text, and for none when a wait begins.
// It returns the error with which the stream must end, if any, and whether the client is still there.
func (r *reply) stream(ctx context.Context, stream *httpkit.Stream, framesFor func(text string) string) (fault *apiError, connected bool) {
	var gone error
	waits := 0
	err := r.read(ctx, func(text string) error {
		frames := ""
		if text != "" || len(r.waits) > waits {
			frames = framesFor(text)
		}
		waits, gone = len(r.waits), stream.Send(frames)
		return gone
	})
	switch {
	case gone != nil:
		return nil, false
	case err != nil:
		return refused(httpkit.Refusal(ctx, err)), true
	case r.failure != nil:
		return r.fault(ctx), true
	}
	return nil, true
}

// callyardMember is the member "callyard" of what the client is sent.
func (r *reply) callyardMember() object {
	about, request := object{"task": r.Task}, r.request
	if r.usage.Cost != "" {
		about["cost"] = r.usage.Cost
	}
	if request == nil && len(r.waits) > 0 {
		request = &r.waits[len(r.waits)-1]
	}
	if request != nil {
		about["waiting_for"] = object{"kind": request.Kind, "request": request.ID, "url": cmp.Or(request.Link, r.Links.Request(request.ID))}
	}
	return about
}

// tokensAs counts every round of the reply, under a protocol's names for input and output.
func (r *reply) tokensAs(input, output string) object {
	used := r.usage
	return object{
		input: used.InputTokens, input + "_details": object{"cached_tokens": used.CachedInputTokens, "cache_write_tokens": used.CacheWriteTokens},
		output: used.OutputTokens, output + "_details": object{"reasoning_tokens": used.ReasoningTokens},
		"total_tokens": used.InputTokens + used.OutputTokens,
	}
}

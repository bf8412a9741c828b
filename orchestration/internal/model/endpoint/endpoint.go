// Package endpoint asks a configured model for its next reply, in whichever wire format it speaks.
// It has what all formats share: time-outs, stall detection, and the wording of failures.
package endpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/model"
)

// Endpoint is one configured model. Only its Settings are ever recorded.
type Endpoint struct {
	Settings api.ModelSettings
	model.Connection
	// Timeout bounds a request, and StallTimeout a silence in its stream.
	Timeout, StallTimeout time.Duration
	Attempts              int
	// MissingKey, if set, says how to give the model the key without which it is not asked.
	MissingKey string
	// ReasonsUnmarked is handed to each [model.Listener].
	ReasonsUnmarked *atomic.Bool
}

// thinkingFactor stretches the stall time-out until the reply begins: a model may think, or read, for long.
const thinkingFactor = 5

// Ask gets the next reply, and passes text to onText as it is generated. The reply's calls lack Callyard's ids.
func (e Endpoint) Ask(ctx context.Context, prompt model.Prompt, onText func(string)) (*api.ModelReply, *model.Failure) {
	if most := prompt.Profile().MaxTools; most > 0 && len(prompt.Tools) > most {
		return nil, e.named(model.Failf(contracts.ModelRefused, "takes %d tools, and the agent has %d", most, len(prompt.Tools)))
	}
	if e.MissingKey != "" {
		return nil, e.named(failureOf(fmt.Errorf("%w: %s", model.ErrNoCredentials, e.MissingKey)))
	}
	reply, err := e.sendOrOmit(ctx, prompt, onText)
	if err != nil {
		return nil, e.named(failureOf(err))
	}
	reply.Origin = e.Settings.Origin
	if failure := prompt.CheckReply(reply); failure != nil {
		failure.Usage = reply.Usage
		return nil, e.named(failure)
	}
	if !prompt.Bare {
		for i, call := range reply.Calls {
			reply.Calls[i].Arguments = model.UnwrapArguments(call.Arguments)
		}
	}
	prompt.RestoreNames(reply)
	return reply, nil
}

// maxOmissions bounds the requests that follow a refusal.
const maxOmissions = 8

// sendOrOmit asks again without a file or past reasoning that the provider may have refused. If nothing helps, the first refusal stands.
func (e Endpoint) sendOrOmit(ctx context.Context, prompt model.Prompt, onText func(string)) (*api.ModelReply, error) {
	var first error
	var tries []model.Omission
	for sent, streamed := 0, false; ; sent++ {
		reply, err := e.send(ctx, prompt, func(text string) { streamed = true; onText(text) })
		if err == nil {
			prompt.Remark(reply)
			return reply, nil
		}
		refusal, refused := errors.AsType[model.Refusal](err)
		if !refused || streamed {
			return nil, err
		}
		further := prompt.Omissions(refusal)
		switch code := refusal.Failure().Code; {
		case len(further) == 0 && code != contracts.ModelRefused && code != contracts.ContextOverflow:
			return nil, err
		// Leaving out a file changes what later thinking is bound to, so one refusal may bring on the other.
		case len(tries) == 0, len(further) > 0 && further[0].Reasoning != prompt.Without.Reasoning:
			tries = further
		}
		if sent == 0 {
			first = err
		}
		if len(tries) == 0 || sent == maxOmissions {
			return nil, first
		}
		prompt.Without, tries = tries[0], tries[1:]
	}
}

// send runs the format under both time-outs.
func (e Endpoint) send(ctx context.Context, prompt model.Prompt, onText func(string)) (*api.ModelReply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, e.Timeout, fmt.Errorf("did not finish within its timeout of %s", e.Timeout))
	defer cancel()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	stall := time.AfterFunc(e.Timeout, func() {
		abort(fmt.Errorf("stalled: it was silent for longer than its stall_timeout (%s) allows", e.StallTimeout))
	})
	defer stall.Stop()
	onProgress := func(writing bool) {
		if writing {
			stall.Reset(e.StallTimeout)
		} else if prompt.Settings.Stream {
			stall.Reset(thinkingFactor * e.StallTimeout)
		}
	}
	onProgress(false)
	listener := model.Listener{OnText: onText, OnProgress: onProgress, ReasonsUnmarked: e.ReasonsUnmarked}
	reply, err := formatNamed(prompt.Settings.API).Send(ctx, e.Connection, prompt, listener)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return reply, err
}

func failureOf(err error) *model.Failure {
	if refusal, ok := errors.AsType[model.Refusal](err); ok {
		return refusal.Failure()
	}
	if errors.Is(err, model.ErrNoCredentials) {
		return model.Failf(contracts.ModelUnauthorized, "%v", err)
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return model.Failf(contracts.TooLarge, "sent more than the limit of %d bytes", tooLarge.Limit)
	}
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return model.Failf(contracts.ModelUnavailable, "could not be reached at %s: %v", hostOf(unreachable.URL), unreachable.Err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return model.Failf(contracts.ModelUnavailable, "ended its reply in the middle")
	}
	return model.Failf(contracts.ModelUnavailable, "%v", err)
}

// hostOf leaves out the rest of a URL, which may hold a secret.
func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "its base_url"
	}
	return parsed.Host
}

// named puts the model's name before the failure's message, and makes that fit to be recorded.
func (e Endpoint) named(failure *model.Failure) *model.Failure {
	message := fmt.Sprintf("model %q %s", e.Settings.Name, failure.Message)
	// Some providers quote a wrong key. A very short one is a placeholder, and would match words.
	for _, secret := range append(slices.Collect(maps.Values(e.Headers)), e.APIKey) {
		if len(secret) >= 6 {
			message = strings.ReplaceAll(message, secret, "[secret]")
		}
	}
	failure.Message = text.Clip(strings.ToValidUTF8(message, "\uFFFD"), 2000)
	return failure
}

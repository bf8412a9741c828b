// Package model asks OpenAI-compatible endpoints for the next reply, and
// reads what they really send.
package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// Model is one configured model. Only its Settings are ever recorded.
type Model struct {
	Settings   api.ModelSettings
	BaseURL    string
	APIKey     string
	APIVersion string
	Headers    map[string]string
	// Timeout bounds a request, and StallTimeout a silence in its stream.
	Timeout, StallTimeout time.Duration
	Attempts              int
}

// thinkingFactor stretches the stall time-out until the reply begins: a model may think, or read, for long.
const thinkingFactor = 5

// reader builds a reply from the frames of a stream, or from one whole body.
type reader interface {
	read(frame []byte) error
	// begun says that the reply is flowing, and ended that the provider has said why it ends.
	begun() bool
	ended() bool
	reply() *api.ModelReply
}

// Ask sends one request, and passes text to say as it is generated. The reply's calls lack Callyard's ids.
func (m Model) Ask(ctx context.Context, prompt Prompt, say func(string)) (*api.ModelReply, *Failure) {
	if most := prompt.profile().maxTools; most > 0 && len(prompt.Tools) > most {
		return nil, m.failure(contracts.ModelRefused, "takes %d tools, and the agent has %d", most, len(prompt.Tools))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, m.Timeout, fmt.Errorf("did not finish within its timeout of %s", m.Timeout))
	defer cancel()
	var r reader = &chatReader{speech: &speech{say: say}}
	if m.Settings.API == Responses {
		r = &responsesReader{speech: &speech{say: say}}
	}
	err := m.receive(ctx, prompt.Body(), r)
	if refused, ok := errors.AsType[refusal](err); ok {
		return nil, m.refused(refused)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, m.failure(contracts.TooLarge, "sent more than the limit of %d bytes", maxReplyBytes)
	}
	if err != nil {
		return nil, m.failure(contracts.ModelUnavailable, "%v", err)
	}
	reply := r.reply()
	reply.Origin = m.Settings.Origin
	if failure := m.judge(reply); failure != nil {
		return nil, failure
	}
	return reply, nil
}

func (m Model) receive(ctx context.Context, body []byte, r reader) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(m.Timeout, func() {
		cancel(fmt.Errorf("stalled: it was silent for longer than its stall_timeout (%s) allows", m.StallTimeout))
	})
	defer stall.Stop()
	awaitMore := func() {
		if r.begun() {
			stall.Reset(m.StallTimeout)
		} else if m.Settings.Stream {
			stall.Reset(thinkingFactor * m.StallTimeout)
		}
	}
	awaitMore()
	for frame, err := range m.frames(ctx, body) {
		switch _, refused := errors.AsType[refusal](err); {
		case err != nil && r.ended() && !refused:
			return nil // only the usage, or the end marker, is lost
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errors.New("ended its reply in the middle")
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return err
		case holdsError(frame):
			return refusal{body: frame}
		}
		if err := r.read(frame); errors.As(err, &refusal{}) {
			return err
		} else if err != nil {
			return fmt.Errorf("sent something that is no reply: %s", text.Clip(string(frame), 300))
		}
		awaitMore()
	}
	return nil
}

package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	slackapi "github.com/slack-go/slack"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/query"
	"callyard.dev/callyard/orchestration/internal/state"
)

// retryRefusalAfter leaves time for a person to mend what Slack has refused, as by inviting the bot.
const retryRefusalAfter = time.Minute

var errLeased = errors.New("another sender is writing the message")

// Refresh makes a request's message show what the record says now. With an error, it is to be called again.
//
// One sender at a time has a message, and reads the request only then. So the last one leaves the latest state, whatever the order.
func (a *App) Refresh(ctx context.Context, request string) error {
	if wait := time.Until(time.UnixMilli(a.limitedUntil.Load())); wait > 0 {
		return later(wait, "Slack limits the rate")
	}
	if _, err := a.Query.Request(ctx, request); errors.Is(err, contracts.NotFound) {
		return nil // its task has been deleted
	}
	lease := time.Now().Add(delivery.SlackTimeout + time.Second)
	message, leased, err := a.store.LeaseSlackMessage(ctx, request, lease)
	if !leased || err != nil {
		return cmp.Or(err, errLeased)
	}
	known := message.Problem
	view, err := a.Query.ForChannel(ctx, request)
	if err == nil {
		message.Problem, err = a.judge(a.write(ctx, view, &message, lease), known)
	}
	if message.Problem != known && message.Problem != "" {
		slog.WarnContext(ctx, "a request's message in Slack is missing or out of date", "request", request, "channel", view.SlackChannel, "problem", message.Problem, "error", err)
	}
	if _, refused := errors.AsType[lasting](err); refused && message.TS == "" && view.Status != api.Open {
		err = nil // there is nothing left to decide, and nothing to put right
	}
	saved, saveErr := a.store.SaveSlackMessage(ctx, request, message, lease, true)
	if !saved {
		return cmp.Or(saveErr, errLeased)
	}
	return err
}

// write posts a stub first, which has no content and no buttons, and fills it in once its id is stored.
// Slack cannot be asked to post only once, and what a crash leaves behind could never be updated or erased.
func (a *App) write(ctx context.Context, view query.ChannelView, message *state.SlackMessage, lease time.Time) error {
	if a.settings == nil {
		return unsent("the orchestrator's file has no slack")
	}
	if message.TS == "" {
		if view.Erased {
			return nil
		}
		channel, err := a.channelFor(view.Request)
		if err != nil {
			return err
		}
		posted, ts, err := a.api.PostMessageContext(ctx, channel, stubOf(view.Request, a.Links).options())
		if err != nil {
			return err
		}
		message.Channel, message.TS = posted, ts
		if saved, err := a.store.SaveSlackMessage(ctx, view.ID, *message, lease, false); !saved {
			return cmp.Or(err, errLeased)
		}
	}
	wanted := contentOf(view, a.Links)
	if wanted.digest() == message.Shown {
		return nil
	}
	message.Shown = "" // an update that fails may have been made all the same
	_, _, _, err := a.api.UpdateMessageContext(ctx, message.Channel, message.TS, wanted.options())
	if err == nil {
		message.Shown = wanted.digest()
	}
	return err
}

func (a *App) channelFor(request api.Request) (string, error) {
	channel, known := a.settings.Channels[request.SlackChannel]
	switch id := channel.For(request.Tenant); {
	case !known:
		return "", unsent(fmt.Sprintf("slack.channels has no %q", request.SlackChannel))
	case id == "":
		return "", errNoChannelForTenant
	default:
		return id, nil
	}
}

// unsent is why the file lets nothing be sent. Another replica's file may, or this one's after a restart.
type unsent string

func (u unsent) Error() string { return string(u) }

const errNoChannelForTenant unsent = "the channel is not for this task's tenant"

// lasting is a failure that stays until a person mends it.
type lasting struct{ error }

func (l lasting) Unwrap() error { return l.error }

func later(wait time.Duration, why string) error {
	return &contracts.Error{Code: contracts.Unavailable, Message: why, RetryAfter: wait}
}

// judge returns what people are told of a failure, and an error if another try may help. They are told no address and no secret.
func (a *App) judge(failure error, known string) (problem string, _ error) {
	limited, isLimited := errors.AsType[*slackapi.RateLimitedError](failure)
	refusal, isRefusal := errors.AsType[slackapi.SlackErrorResponse](failure)
	why, isUnsent := errors.AsType[unsent](failure)
	switch {
	case failure == nil:
		return "", nil
	case errors.Is(failure, errLeased):
		return known, failure
	case isLimited:
		a.limitedUntil.Store(time.Now().Add(limited.RetryAfter).UnixMilli())
		return known, later(limited.RetryAfter, "Slack limits the rate")
	case why == errNoChannelForTenant:
		return string(why), nil
	case isUnsent:
		return string(why), lasting{later(retryRefusalAfter, string(why))}
	case refusal.Err == "message_not_found":
		return "the message has been deleted in Slack", nil
	case isRefusal && !passing[refusal.Err]:
		problem = "Slack answered " + text.Clip(text.Line(refusal.Err), 100) + advice[refusal.Err]
		return problem, lasting{later(retryRefusalAfter, problem)}
	}
	return "Slack does not answer as it should", failure
}

// advice follows the refusals that a new set-up meets.
var advice = map[string]string{
	"not_in_channel":    "; invite the bot to the channel",
	"channel_not_found": "; check the channel's id, and invite the bot to it",
	"invalid_auth":      "; check slack.token in the orchestrator's file",
}

// passing are the errors that Slack's documentation gives for trouble of its own.
var passing = map[string]bool{
	"internal_error": true, "fatal_error": true, "service_unavailable": true, "request_timeout": true, "ratelimited": true, "rate_limited": true,
}

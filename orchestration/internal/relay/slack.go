package relay

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/delivery"
)

// sendToSlack backs off as for a webhook, but more gently, since people wait for it. It never comes back sooner than it was told to.
func (r *Relay) sendToSlack(ctx context.Context, id string, news delivery.Slack) error {
	if err := r.store.Postpone(ctx, id, delivery.SlackTimeout+delivery.RetryAfter); err != nil {
		return err
	}
	sending, cancel := context.WithTimeout(ctx, delivery.SlackTimeout)
	defer cancel()
	err := r.senders.Slack(sending, news.Request)
	if err == nil {
		return nil
	}
	age := time.Since(news.Time)
	if age > webhookLifetime {
		slog.ErrorContext(ctx, "a message in Slack stays missing or out of date, and is not tried again", "request", news.Request, "error", err)
		return nil
	}
	wait := min(max(age/4, firstWebhookRetry), lastWebhookRetry)
	if refusal, ok := errors.AsType[*contracts.Error](err); ok {
		wait = max(wait, refusal.RetryAfter)
	}
	return errors.Join(err, r.store.Postpone(ctx, id, wait))
}

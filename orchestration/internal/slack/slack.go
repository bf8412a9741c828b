// Package slack shows requests for approval in Slack's channels, and takes the votes that people make there.
package slack

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	slackapi "github.com/slack-go/slack"

	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Store keeps what the replicas must agree on about Slack. None of it is a task's content.
type Store interface {
	LeaseSlackMessage(ctx context.Context, request string, until time.Time) (_ state.SlackMessage, leased bool, _ error)
	SaveSlackMessage(ctx context.Context, request string, message state.SlackMessage, lease time.Time, release bool) (saved bool, _ error)
	NoteSlackPress(ctx context.Context, payload string, remember time.Duration) (first bool, _ error)
}

// App is one replica's side of the app in Slack.
type App struct {
	httpkit.Services
	store Store
	// settings and api are nil if the file has no slack. A rule may name a channel all the same.
	settings *config.Slack
	api      *slackapi.Client
	// limitedUntil is when Slack takes messages again, in Unix milliseconds.
	limitedUntil atomic.Int64
}

// New does not yet contact Slack.
func New(settings *config.Slack, services httpkit.Services, store Store) *App {
	app := &App{Services: services, store: store, settings: settings}
	if settings != nil {
		// The token is in the body, which a redirect would take along.
		client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		app.api = slackapi.New(settings.Token, slackapi.OptionAPIURL(settings.APIURL), slackapi.OptionHTTPClient(client))
	}
	return app
}

// Routes returns the handlers by their patterns.
func (a *App) Routes() map[string]http.Handler {
	return map[string]http.Handler{"POST /slack/actions": http.HandlerFunc(a.servePress)}
}

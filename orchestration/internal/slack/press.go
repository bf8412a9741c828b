package slack

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	slackapi "github.com/slack-go/slack"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

const (
	// maxPressBytes is several times what a press can have, which repeats its whole message.
	maxPressBytes = 256 << 10
	// acknowledgeWithin keeps within the 3 s after which Slack shows an error.
	acknowledgeWithin = 2 * time.Second
	pressTimeout      = 30 * time.Second
	// replayWindow is how long one signature is taken: five minutes either side of its time.
	replayWindow = 10 * time.Minute
)

// servePress acknowledges a press once its vote is stored, or sooner if that takes long. A refusal follows as a message to that user alone.
func (a *App) servePress(w http.ResponseWriter, r *http.Request) {
	payload, press, err := a.read(w, r)
	if err != nil {
		refusal := httpkit.Refusal(r.Context(), err)
		http.Error(w, refusal.Message, httpkit.Status(refusal.Code))
		return
	}
	if press.Type != slackapi.InteractionTypeBlockActions || len(press.ActionCallback.BlockActions) != 1 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), pressTimeout)
	defer cancel()
	voted := make(chan struct{})
	go func() {
		defer close(voted)
		err = a.vote(ctx, payload, press)
	}()
	select {
	case <-voted:
	case <-time.After(acknowledgeWithin):
	}
	// The handler goes on, so that a stop waits for it. No other press may queue behind it on this connection.
	w.Header().Set("Content-Length", "0")
	w.Header().Set("Connection", "close")
	_ = http.NewResponseController(w).Flush()
	if <-voted; err != nil {
		a.explain(ctx, press, httpkit.Refusal(ctx, err))
	}
}

// read parses nothing that Slack has not signed within five minutes of now.
func (a *App) read(w http.ResponseWriter, r *http.Request) (payload string, press slackapi.InteractionCallback, _ error) {
	if a.settings == nil {
		return "", press, contracts.Errorf(contracts.NotFound, "the orchestrator's file has no slack")
	}
	verifier, err := slackapi.NewSecretsVerifier(r.Header, a.settings.SigningSecret)
	if errors.Is(err, slackapi.ErrExpiredTimestamp) {
		return "", press, contracts.Errorf(contracts.Unauthenticated, "the signature's time is more than five minutes from the orchestrator's")
	} else if err != nil {
		return "", press, contracts.Errorf(contracts.Unauthenticated, "the request has no signature of Slack's")
	}
	body, err := io.ReadAll(io.TeeReader(io.LimitReader(httpkit.Body(w, r), maxPressBytes+1), &verifier))
	switch {
	case len(body) > maxPressBytes:
		return "", press, contracts.Errorf(contracts.TooLarge, "a body may have %d bytes", maxPressBytes)
	case err != nil:
		return "", press, err
	case verifier.Ensure() != nil:
		return "", press, contracts.Errorf(contracts.Unauthenticated, "the signature is not by slack.signing_secret")
	}
	form, _ := url.ParseQuery(string(body)) // what it cannot read has no payload
	if form.Has("ssl_check") {              // Slack tries the address now and then
		return "", press, nil
	}
	if payload = form.Get("payload"); json.Unmarshal([]byte(payload), &press) != nil {
		return "", press, contracts.Errorf(contracts.Invalid, "the form has no payload as Slack sends it")
	}
	if press.Team.ID != a.settings.TeamID {
		slog.WarnContext(r.Context(), "a press in Slack came from a workspace other than slack.team_id", "team", press.Team.ID)
		return "", press, contracts.Errorf(contracts.Forbidden, "the workspace is not that of slack.team_id")
	}
	return payload, press, nil
}

// vote gives the press to the command that takes every other vote.
func (a *App) vote(ctx context.Context, payload string, press slackapi.InteractionCallback) error {
	// A press that was refused must not count when it is replayed after an escalation.
	if first, err := a.store.NoteSlackPress(tenancy.All(ctx), payload, replayWindow); !first || err != nil {
		return err
	}
	person, known, err := a.Auth.FromSlack(ctx, press.User.ID)
	if err != nil {
		return err
	} else if !known {
		return contracts.Errorf(contracts.Forbidden, "Callyard does not know your Slack account; ask whoever runs it to add %s to slack.users", press.User.ID)
	}
	ctx = person.Scope(ctx)
	button := press.ActionCallback.BlockActions[0]
	choice := api.Choice(button.ActionID)
	view, err := a.Query.ForChannel(ctx, button.Value)
	if errors.Is(err, contracts.NotFound) {
		return contracts.Errorf(contracts.NotFound, "the request has been deleted, or is not of your tenant")
	} else if err != nil {
		return err
	}
	switch message, err := a.Query.SlackMessage(ctx, view.Request); {
	case err != nil:
		return err
	case message.TS == "" || message.TS != press.Container.MessageTs || message.Channel != press.Container.ChannelID, choice != api.Approve && choice != api.Reject:
		return contracts.Errorf(contracts.Invalid, "this is not a button of the request's own message")
	case choice == api.Approve && new(content).addArguments(view):
		return contracts.Errorf(contracts.Forbidden, "the arguments are too long for Slack, so approve the request in Callyard")
	}
	_, err = a.Tasks.Decide(ctx, person, view.ID, api.Decision{Decision: choice})
	return err
}

// explain goes through the Web API. The payload's response_url is never used, so no payload says where Callyard connects to.
func (a *App) explain(ctx context.Context, press slackapi.InteractionCallback, refusal *contracts.Error) {
	slog.InfoContext(ctx, "a vote from Slack was refused", "slack_user", press.User.ID, "code", refusal.Code)
	answer, why := content{title: "Your vote was not counted."}, "Your vote was not counted: "+refusal.Message+"."
	if refusal.Code == contracts.Unavailable {
		answer.title = "Callyard could not take your vote just now."
		why = answer.title + " If it does not appear in the message, press again."
	}
	answer.section("", partBytes, why)
	if _, err := a.api.PostEphemeralContext(ctx, press.Container.ChannelID, press.User.ID, answer.options()); err != nil {
		slog.WarnContext(ctx, "a user in Slack could not be told why their vote was refused", "slack_user", press.User.ID, "error", err)
	}
}

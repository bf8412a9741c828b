package task

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/callbackurl"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/record"
)

// keepEarlyOutcomes outlasts an outage in which a worker holds the response that names the key.
const keepEarlyOutcomes = 24 * time.Hour

// CallbackTarget is the call that a callback URL is good for.
type CallbackTarget record.KeyedCall

// FindCallback does not tell a wrong secret from a call that does not exist.
func (s *Service) FindCallback(ctx context.Context, id, secret string) (CallbackTarget, error) {
	subject, callErr := s.record.Call(ctx, id)
	task, err := s.record.Task(ctx, subject.Task)
	if err = cmp.Or(callErr, err); err != nil && !errors.Is(err, contracts.NotFound) {
		return CallbackTarget{}, err
	}
	for retry := 0; err == nil && subject.MayFinishLater() && retry <= subject.UncountedAttempts; retry++ {
		if subtle.ConstantTimeCompare([]byte(secret), []byte(callbackurl.Secret(task.Salt, id, retry))) == 1 {
			return CallbackTarget{task.ID, id, retry}, nil
		}
	}
	return CallbackTarget{}, contracts.Errorf(contracts.NotFound, "no call has this URL; it may have been erased or deleted")
}

// Callback takes what was posted to a call's URL.
func (s *Service) Callback(ctx context.Context, to CallbackTarget, in api.CallbackReport) (api.CallbackTaken, error) {
	// Many senders write every member, with an empty value for the one that does not apply.
	hasError := !slices.Contains([]string{"", "null", `""`, "false"}, string(in.Error))
	hasResult := in.Result != nil && (string(in.Result) != "null" || !hasError && in.Progress == "")
	switch {
	case hasResult && hasError, (hasResult || hasError) == (in.Progress != ""):
		return api.CallbackTaken{}, contracts.Errorf(contracts.Invalid, "the body has exactly one of result, error and progress")
	case in.Progress != "":
		_, err := s.committer.Apply(ctx, to.Task, lifecycle.Progress{Call: to.Call, Text: in.Progress})
		return api.CallbackTaken{}, err
	case hasError:
		return s.report(ctx, record.KeyedCall(to), failureReport(call.ViaURL, in.Error))
	}
	return s.report(ctx, record.KeyedCall(to), successReport(call.ViaURL, in.Result))
}

func successReport(via string, result api.Value) call.CalledBack {
	return call.CalledBack{Via: via, Result: callbackurl.Hide(result)}
}

func failureReport(via string, cause api.Value) call.CalledBack {
	var object struct{ Message string }
	_ = json.Unmarshal(cause, &object) // any other value is quoted whole
	message := callbackurl.Hide(cmp.Or(object.Message, api.Text(cause), "The call was accepted, and has since failed."))
	return call.CalledBack{Via: via, Error: &contracts.Error{Code: contracts.ToolError, Message: text.Clip(message, maxMessageBytes)}}
}

func (s *Service) report(ctx context.Context, to record.KeyedCall, report call.CalledBack) (api.CallbackTaken, error) {
	report.Retry = to.Retry
	outcome, err := s.committer.Apply(ctx, to.Task, lifecycle.Callback{Call: to.Call, CalledBack: report})
	if err == nil && outcome.Callback.Contradicts {
		err = contracts.Errorf(contracts.Conflict, "%s has another outcome already, which stands; this report has been recorded", to.Call)
	}
	return api.CallbackTaken{Repeated: outcome.Callback.Repeated}, err
}

// DropEarlyOutcomes forgets the webhooks for which no call has come.
func (s *Service) DropEarlyOutcomes(ctx context.Context) error {
	return s.record.DropEarlyOutcomes(ctx, time.Now().Add(-keepEarlyOutcomes))
}

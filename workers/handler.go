package workers

import (
	"context"
	"fmt"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/workers/internal/engine"
)

// Call is what a handler knows of the call that it runs.
type Call struct {
	// ID is the same in every attempt: use it as the idempotency key.
	ID string
	// Attempt counts from 1.
	Attempt int
	Tool    string
	Task    string
	// User is the task's end user, if it has one.
	User string
	// Callback is the URL to which the outcome is posted, if the tool has a [Callback]. It is a secret.
	Callback string
	// Tenant is the task's tenant, if it has one.
	Tenant string
	// AccessToken is the user's own, if the tool has a [Spec.Connection]. Its method Reveal returns the text.
	AccessToken contracts.Secret
	// Sandbox is empty for real work. In an evaluation it names the copy of the data to work on, which begins with its first call.
	Sandbox string
}

// CallOf returns the call that a handler's context belongs to.
func CallOf(ctx context.Context) Call { return Call(engine.CallOf(ctx)) }

// Fail ends the call and tells the model why. It is not tried again.
func Fail(format string, args ...any) error {
	return &engine.Verdict{Outcome: contracts.Failed, Message: fmt.Sprintf(format, args...)}
}

// ErrTokenRefused says that the service did not take [Call.AccessToken], and that the attempt has had no effect.
// Callyard then refreshes the token or asks the user again, and the same call goes on.
var ErrTokenRefused error = engine.TokenRefused("The service did not take the user's token.")

// Retry says that the attempt had no effect, so that even a Write may be tried
// again, after the back-off or the given time, whichever is longer. If no
// attempts are left, the model is told the reason.
func Retry(after time.Duration, format string, args ...any) error {
	return &engine.Verdict{Outcome: contracts.NoEffect, RetryAfter: after, Message: fmt.Sprintf(format, args...)}
}

package httptool

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/retryafter"
	"callyard.dev/callyard/workers/internal/engine"
)

// statusCancelled is what nginx and Google's APIs answer when a request is given up halfway.
const statusCancelled = 499

// Refuses reports whether a status usually says that the request was not carried out, and that a repeat would not be either.
func Refuses(status int) bool {
	return status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests && status != statusCancelled
}

// refusal judges a response that is no success.
func (p Policy) refusal(response answer, body []byte) *engine.Verdict {
	status := response.StatusCode
	verdict := &engine.Verdict{
		Outcome: contracts.Unknown, RetryAfter: retryafter.Of(response.Header),
		Message: strings.TrimSpace(fmt.Sprintf("HTTP %d %s\n%s", status, http.StatusText(status), body)),
	}
	if !p.isAboutTheRequest(response) {
		return verdict
	}
	if p.FailureCodes.Has(strconv.Itoa(status), Refuses(status)) {
		verdict.Outcome, verdict.OnlyThisAttempt = contracts.Failed, mayFollowSuccess(response.Request.Method, status)
	}
	return verdict
}

// isAboutTheRequest is false after a redirect or a resend, when the status says nothing about what the first request did.
func (p Policy) isAboutTheRequest(response answer) bool {
	return response.requests <= 1 || p.Effect == contracts.Read
}

// mayFollowSuccess reports whether a service may answer so to the repeat of a request that it has carried out.
// It turns the repeat away before it looks at the key, is still busy with the first, or finds the change made.
func mayFollowSuccess(method string, status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired,
		http.StatusConflict, http.StatusPreconditionFailed, http.StatusLocked, http.StatusTooEarly:
		return true
	case http.StatusNotFound, http.StatusGone:
		return method == http.MethodDelete
	}
	return !Refuses(status)
}

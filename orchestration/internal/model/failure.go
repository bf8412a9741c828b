package model

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// Failure is a request that brought no reply. With the code ModelUnavailable, the same request may work later.
// With InvalidArguments, the provider has refused the model's own call, and the model may try again.
type Failure struct {
	contracts.Error
	RetryAfter time.Duration
	// Usage is that of a reply which came but cannot be used.
	Usage api.Usage
}

// Failf returns a failure whose message says what the model did, such as "sent an empty reply". The endpoint puts its name in front.
func Failf(code contracts.Code, format string, args ...any) *Failure {
	return &Failure{Error: contracts.Error{Code: code, Message: fmt.Sprintf(format, args...)}}
}

// WasCut reports whether a reply was ended by a limit or a filter, and not by the model.
func WasCut(reply *api.ModelReply) bool { return IsCutReason(reply.FinishReason) }

// IsCutReason is [WasCut] for a finish reason.
func IsCutReason(finishReason string) bool {
	return filtered.MatchString(finishReason) || slices.Contains([]string{
		"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded",
	}, finishReason)
}

// filtered matches OpenAI's reason, to which Gemini adds a colon and its own. Gateways also pass on Gemini's and Claude's as they are.
var filtered = regexp.MustCompile(`^content_filter|^(image_)?(safety|recitation|prohibited_content)$|^(blocklist|spii)$|^refusal\b`)

var brokenOff = []string{"abort", "insufficient_system_resource", "schema_enforcement_failed"}

// CheckReply returns a failure if the reply, though it was read whole, cannot be used.
func (p Prompt) CheckReply(reply *api.ModelReply) *Failure {
	switch reason := reply.FinishReason; {
	case badCall.MatchString(reason), reason == "tool_calls" && len(reply.Calls) == 0 && !callMarkup.MatchString(reply.Text) && reply.Text != "":
		return Failf(contracts.InvalidArguments, "made a call that its provider could not read")
	case strings.Contains(reason, "error") || strings.HasSuffix(reason, "malformed_response") || slices.Contains(brokenOff, reason):
		return Failf(contracts.ModelUnavailable, "broke off its reply: %s", reason)
	case filtered.MatchString(reason):
		return Failf(contracts.ModelRefused, "had its reply stopped by the provider's content filter (%s)", reason)
	case !p.Bare && strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0 && !WasCut(reply):
		return Failf(contracts.ModelUnavailable, "sent an empty reply")
	}
	return nil
}

// ErrNoCredentials says that no request was sent, since there is nothing to authorise it with.
var ErrNoCredentials = errors.New("has no credentials")

// ErrTextRefused says that an embeddings service finds fault with what it was sent, as with a text that is too long.
var ErrTextRefused = errors.New("the embeddings service has refused the request")

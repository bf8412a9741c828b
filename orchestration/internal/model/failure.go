package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// Failure is a request that brought no reply. With the code ModelUnavailable, the same request may work later.
// With InvalidArguments, the provider has refused the model's own call, and the model may try again.
type Failure struct {
	contracts.Error
	RetryAfter time.Duration
}

func (m Model) failure(code contracts.Code, format string, args ...any) *Failure {
	message := fmt.Sprintf("model %q ", m.Settings.Name) + fmt.Sprintf(format, args...)
	// Some providers quote a wrong key. A very short one is a placeholder, and would match words.
	for _, secret := range append(slices.Collect(maps.Values(m.Headers)), m.APIKey) {
		if len(secret) >= 6 {
			message = strings.ReplaceAll(message, secret, "[secret]")
		}
	}
	return &Failure{Error: contracts.Error{Code: code, Message: text.Clip(strings.ToValidUTF8(message, "\uFFFD"), 2000)}}
}

// refusal is a provider's error. One that came with 200 has no status.
type refusal struct {
	status     int
	body       []byte
	retryAfter time.Duration
}

func (r refusal) Error() string { return string(r.body) }

// holdsError reports whether a body or a frame that came with 200 is an error.
func holdsError(data []byte) bool {
	var frame struct {
		Type, Object any
		Error        json.RawMessage
	}
	if json.Unmarshal(unlisted(data), &frame) != nil {
		return false
	}
	return frame.Type == "error" || frame.Object == "error" || !slices.Contains([]string{"", "null", "{}", `""`, "false"}, string(frame.Error))
}

// unlisted takes an error out of the list that Gemini puts it in.
func unlisted(data []byte) []byte {
	var list []json.RawMessage
	if bytes.HasPrefix(data, []byte("[")) && json.Unmarshal(data, &list) == nil && len(list) > 0 {
		return list[0]
	}
	return data
}

// describe finds the status and the words among the shapes that errors have.
func (r refusal) describe() (status int, words string) {
	var outer, inner map[string]json.RawMessage
	if json.Unmarshal(unlisted(bytes.TrimSpace(r.body)), &outer) != nil {
		return r.status, string(r.body)
	}
	if json.Unmarshal(outer["error"], &inner) != nil || inner == nil {
		inner = outer
	}
	words = cmp.Or(textOf(inner["message"]), textOf(inner["detail"]), textOf(inner["error"]), string(r.body))
	status = r.status
	for _, key := range []string{"code", "type", "status"} {
		label := textOf(inner[key])
		if number, err := strconv.Atoi(label); err == nil && number >= 400 && number < 600 {
			status = cmp.Or(status, number)
		} else if label != "" && label != "error" {
			words += " [" + label + "]"
		}
	}
	if status == 0 && strings.Contains(words, "[invalid_") {
		status = http.StatusBadRequest
	}
	return status, words
}

// The providers share no codes, so the causes are told apart by their words.
var (
	badCall = regexp.MustCompile(`(?i)tool_use_failed|output_parse_failed|malformed_function_call|(failed to parse|error parsing) tool call`)
	noQuota = regexp.MustCompile(`(?i)insufficient[_ ](quota|balance|credits?|funds)|credit balance|billing_(hard_limit|not_active)|` +
		`spending limit|usage_limit_reached|exceeded_current_quota|out of credits?|no credits? (left|remaining)`)
	tooLong = regexp.MustCompile(`(?i)context[_ ](length|window|size)|(prompt|input) (is )?too long|maximum prompt length|request_too_large|` +
		`input token count|too large for model|maximum model length|reduce the length of the messages`)
	wrongKey = regexp.MustCompile(`(?i)(invalid|incorrect)[_ ](x-)?api[_ -]key|api key not valid|valid api key|authentication_error`)
)

func (m Model) refused(r refusal) *Failure {
	status, words := r.describe()
	code, cause := contracts.ModelRefused, "refused the request"
	switch {
	case badCall.MatchString(words):
		code, cause = contracts.InvalidArguments, "made a call that its provider refused"
	case status == http.StatusPaymentRequired || noQuota.MatchString(words):
		code, cause = contracts.ModelQuota, "has exhausted its quota or credit"
	case status == http.StatusUnauthorized || status == http.StatusForbidden || wrongKey.MatchString(words):
		code, cause = contracts.ModelUnauthorized, "does not accept the API key"
	case status == http.StatusTooManyRequests:
		code, cause = contracts.ModelUnavailable, "is rate-limited"
	case status == http.StatusRequestEntityTooLarge || tooLong.MatchString(words):
		code, cause = contracts.ContextOverflow, "had a context overflow: the prompt is larger than its window"
	case status == 0 || status == http.StatusRequestTimeout || status == http.StatusConflict || status >= http.StatusInternalServerError:
		code, cause = contracts.ModelUnavailable, "is unavailable"
	case status == http.StatusNotFound:
		cause = "was not found; check base_url and model"
	}
	if status != 0 {
		cause += fmt.Sprintf(" (HTTP %d)", status)
	}
	failure := m.failure(code, "%s: %s", cause, strings.TrimSpace(words))
	failure.RetryAfter = r.retryAfter
	return failure
}

// WasCut reports whether a reply was ended by a limit or a filter, and not by the model.
func WasCut(reply *api.ModelReply) bool { return wasCut(reply.FinishReason) }

func wasCut(finishReason string) bool {
	return slices.Contains([]string{
		"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded", "content_filter",
	}, finishReason)
}

// judge finds the replies that are failures in disguise.
func (m Model) judge(reply *api.ModelReply) *Failure {
	switch reason := reply.FinishReason; {
	case badCall.MatchString(reason), reason == "tool_calls" && len(reply.Calls) == 0 && !callMarkup.MatchString(reply.Text) && reply.Text != "":
		return m.failure(contracts.InvalidArguments, "made a call that its provider could not read")
	case strings.Contains(reason, "error") || reason == "abort" || reason == "insufficient_system_resource":
		return m.failure(contracts.ModelUnavailable, "broke off its reply: %s", reason)
	case reason == "content_filter":
		return m.failure(contracts.ModelRefused, "had its reply stopped by the provider's content filter")
	case strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0 && !WasCut(reply):
		return m.failure(contracts.ModelUnavailable, "sent an empty reply")
	}
	return nil
}

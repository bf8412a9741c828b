package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
)

// Failure is a request that brought no reply.
type Failure struct {
	contracts.Error
	// Temporary says that the same request may work later, after RetryAfter if the provider named a time.
	Temporary  bool
	RetryAfter time.Duration
}

func (m Model) failure(code contracts.Code, format string, args ...any) *Failure {
	message := fmt.Sprintf("model %q ", m.Settings.Name) + fmt.Sprintf(format, args...)
	if m.APIKey != "" {
		// Some providers quote a wrong key.
		message = strings.ReplaceAll(message, m.APIKey, "[key]")
	}
	return &Failure{
		Error:     contracts.Error{Code: code, Message: text.Clip(message, 2000)},
		Temporary: code == contracts.ModelUnavailable,
	}
}

func (m Model) unreachable(err error) *Failure {
	if errors.Is(err, context.DeadlineExceeded) {
		return m.failure(contracts.ModelUnavailable, "did not answer within %s", m.Timeout)
	}
	return m.failure(contracts.ModelUnavailable, "could not be reached: %v", err)
}

func (m Model) refused(status int, header http.Header, body []byte) *Failure {
	code := contracts.ModelRefused
	if status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		code = contracts.ModelUnavailable
	}
	failure := m.failure(code, "answered %d: %s", status, body)
	seconds, _ := strconv.Atoi(header.Get("Retry-After"))
	failure.RetryAfter = time.Duration(seconds) * time.Second
	return failure
}

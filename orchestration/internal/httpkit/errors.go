package httpkit

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"math"
	"net/http"
	"strconv"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/filestore"
)

var statusOf = map[contracts.Code]int{
	contracts.Invalid:             http.StatusUnprocessableEntity,
	contracts.InvalidArguments:    http.StatusUnprocessableEntity,
	contracts.UnknownAgent:        http.StatusUnprocessableEntity,
	contracts.UnknownTool:         http.StatusUnprocessableEntity,
	contracts.IdempotencyMismatch: http.StatusUnprocessableEntity,
	contracts.NotFound:            http.StatusNotFound,
	contracts.Conflict:            http.StatusConflict,
	contracts.RequestClosed:       http.StatusConflict,
	contracts.StillRunning:        http.StatusConflict,
	contracts.TooLarge:            http.StatusRequestEntityTooLarge,
	contracts.Overloaded:          http.StatusTooManyRequests,
	contracts.BudgetExceeded:      http.StatusTooManyRequests,
	contracts.Unauthenticated:     http.StatusUnauthorized,
	contracts.TokenExpired:        http.StatusUnauthorized,
	contracts.Denied:              http.StatusForbidden,
	contracts.Forbidden:           http.StatusForbidden,
}

// Status returns the HTTP status of a refusal.
func Status(code contracts.Code) int { return cmp.Or(statusOf[code], http.StatusServiceUnavailable) }

// Headers returns those that go with a status. wait is how soon to try again, if that is known.
func Headers(status int, wait time.Duration) http.Header {
	switch status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return http.Header{"Retry-After": {strconv.Itoa(max(int(math.Ceil(wait.Seconds())), 1))}}
	case http.StatusUnauthorized:
		return http.Header{"Www-Authenticate": {"Bearer"}}
	}
	return nil
}

// WriteRefusal is [WriteJSON] with the headers that go with a refusal.
func WriteRefusal(w http.ResponseWriter, status int, cause *contracts.Error, body any) {
	writeJSON(w, status, cause.RetryAfter, body)
}

// WriteJSON answers with a body, and the headers that go with the status.
func WriteJSON(w http.ResponseWriter, status int, body any) { writeJSON(w, status, 0, body) }

func writeJSON(w http.ResponseWriter, status int, wait time.Duration, body any) {
	maps.Copy(w.Header(), Headers(status, wait))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(jsonx.Must(body), '\n'))
}

// Refusal passes a refusal on. Any other error is the infrastructure's, and goes to the log.
func Refusal(ctx context.Context, err error) *contracts.Error {
	if refusal, ok := errors.AsType[*contracts.Error](err); ok {
		return refusal
	}
	if refusal, ok := errors.AsType[*contracts.Error](context.Cause(ctx)); ok { // the caller's key has ended meanwhile
		return refusal
	}
	if ctx.Err() != nil {
		return contracts.Errorf(contracts.Unavailable, "this orchestrator is stopping; try again, with the same Idempotency-Key if there was one")
	}
	slog.ErrorContext(ctx, "a request failed", "error", err)
	if errors.Is(err, filestore.ErrBucket) {
		return contracts.Errorf(contracts.Unavailable, "%v; try again", filestore.ErrBucket)
	}
	return contracts.Errorf(contracts.Unavailable, "the database did not answer; try again, with the same Idempotency-Key if there was one")
}

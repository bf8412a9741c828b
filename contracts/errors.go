package contracts

import (
	"fmt"
	"time"
)

// Code names a cause. Codes are stable: programs may branch on them, and
// errors.Is(err, code) holds for an [Error] on either side of the wire.
type Code string

func (c Code) Error() string { return string(c) }

// Why a request to Callyard was refused.
const (
	Invalid             Code = "invalid"
	InvalidArguments    Code = "invalid_arguments"
	UnknownAgent        Code = "unknown_agent"
	UnknownTool         Code = "unknown_tool"
	NotFound            Code = "not_found"
	Conflict            Code = "conflict"
	RequestClosed       Code = "request_closed"
	StillRunning        Code = "still_running"
	IdempotencyMismatch Code = "idempotency_mismatch"
	TooLarge            Code = "too_large"
	Overloaded          Code = "overloaded"
	Unauthenticated     Code = "unauthenticated"
	TokenExpired        Code = "token_expired"
	Forbidden           Code = "forbidden"
	Unavailable         Code = "unavailable"
)

// Why an attempt or a call ended without a result.
const (
	Denied         Code = "denied"
	Rejected       Code = "rejected"
	PlaybookFailed Code = "playbook_failed"
	Expired        Code = "expired"
	ToolError      Code = "tool_error"
	Timeout        Code = "timeout"
	Panic          Code = "panic"
	WorkerLost     Code = "worker_lost"
	QueueTimeout   Code = "queue_timeout"
	NoWorkers      Code = "no_workers"
	Cancelled      Code = "cancelled"
	// NoCannedResult means that an evaluation has no result for the call, and may not run it.
	NoCannedResult Code = "no_canned_result"
	// OutcomeUnknown means that the call may have had its effect.
	OutcomeUnknown Code = "outcome_unknown"
)

// Why a model's reply, or one of its calls, was not accepted. The model is told, and asked again.
const (
	CutOff          Code = "cut_off"
	CallAsText      Code = "call_as_text"
	AgainstChoice   Code = "against_tool_choice"
	UnprovenAnswer  Code = "unproven_answer"
	MalformedAnswer Code = "malformed_answer"
)

// Why a task failed.
const (
	MaxRounds         Code = "max_rounds"
	BudgetExceeded    Code = "budget_exceeded"
	RepeatedFailure   Code = "repeated_failure"
	TooManyCalls      Code = "too_many_calls"
	ContextOverflow   Code = "context_overflow"
	ModelUnavailable  Code = "model_unavailable"
	ModelUnauthorized Code = "model_unauthorized"
	ModelQuota        Code = "model_quota"
	ModelRefused      Code = "model_refused"
)

// Error is a cause with an explanation for whoever reads it.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// RetryAfter is for the orchestrator's Retry-After header. It is in no JSON.
	RetryAfter time.Duration `json:"-"`
}

// Errorf returns an [Error] with a formatted message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }

package openaiapi

import (
	"cmp"
	"errors"
	"net/http"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/httpkit"
)

const maxMessageBytes = 64 << 10

// apiError is an error in OpenAI's shape.
type apiError struct {
	status int
	// param is the parameter at fault, if one is.
	param string
	cause *contracts.Error
}

func (e *apiError) Error() string { return e.cause.Message }

func badParameter(param, format string, args ...any) *apiError {
	return &apiError{http.StatusBadRequest, param, contracts.Errorf(contracts.Invalid, "%s: "+format, append([]any{param}, args...)...)}
}

func tooLarge(param, format string, args ...any) *apiError {
	fault := badParameter(param, format, args...)
	fault.status, fault.cause.Code = http.StatusRequestEntityTooLarge, contracts.TooLarge
	return fault
}

// refused translates an error of a request that has started nothing.
func refused(cause *contracts.Error) *apiError {
	switch status := httpkit.Status(cause.Code); {
	case cause.Code == contracts.UnknownAgent:
		return &apiError{http.StatusNotFound, "model", &contracts.Error{Code: "model_not_found", Message: cause.Message}}
	case status == http.StatusUnprocessableEntity && cause.Code != contracts.IdempotencyMismatch:
		return &apiError{status: http.StatusBadRequest, cause: cause}
	default:
		return &apiError{status: status, cause: cause}
	}
}

// failed translates the error of a task that has ended.
func failed(cause *contracts.Error) *apiError {
	switch cause.Code {
	case contracts.ModelUnavailable, contracts.ModelUnauthorized, contracts.ModelQuota, contracts.ModelRefused:
		return &apiError{status: http.StatusBadGateway, cause: cause}
	}
	return &apiError{status: http.StatusUnprocessableEntity, cause: cause}
}

var errorTypes = map[int]string{
	http.StatusUnauthorized:       "authentication_error",
	http.StatusForbidden:          "permission_error",
	http.StatusTooManyRequests:    "rate_limit_error",
	http.StatusBadGateway:         "server_error",
	http.StatusServiceUnavailable: "server_error",
}

func (e *apiError) message() string { return text.Clip(e.cause.Message, maxMessageBytes) }

func (e *apiError) body() object {
	details := object{
		"message": e.message(), "code": e.cause.Code,
		"type": cmp.Or(errorTypes[e.status], "invalid_request_error"), "param": nil,
	}
	if e.param != "" {
		details["param"] = e.param
	}
	return object{"error": details}
}

func (e *apiError) write(w http.ResponseWriter) {
	// OpenAI's clients obey this header. Without it they retry a failed task, whose own retries are spent.
	passes := e.status == http.StatusTooManyRequests || e.status == http.StatusServiceUnavailable || e.cause.Code == contracts.StillRunning
	if !passes || e.cause.Code == contracts.BudgetExceeded {
		w.Header().Set("X-Should-Retry", "false")
	}
	httpkit.WriteRefusal(w, e.status, e.cause, e.body())
}

func refuse(w http.ResponseWriter, cause *contracts.Error) { refused(cause).write(w) }

type handler = func(http.ResponseWriter, *http.Request, httpkit.Admitted) error

// withAPIErrors writes an [apiError] as it is, and leaves any other to the guard.
func withAPIErrors(serve handler) handler {
	return func(w http.ResponseWriter, r *http.Request, in httpkit.Admitted) error {
		err := serve(w, r, in)
		if fault, ok := errors.AsType[*apiError](err); ok {
			fault.write(w)
			return nil
		}
		return err
	}
}

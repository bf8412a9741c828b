package console

import (
	"errors"
	"net/http"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/schemaform"
)

// showFieldFaults gives the script the faults of a form's fields, to put each beside its own. It reports whether it has.
func (r *pageRequest) showFieldFaults(err error) bool {
	refusal, ok := errors.AsType[*schemaform.Refusal](err)
	if !ok || !r.byScript() {
		return false
	}
	r.w.Header().Set("Content-Type", "application/json")
	r.w.WriteHeader(http.StatusUnprocessableEntity)
	_, _ = r.w.Write(jsonx.Must(refusal.Faults))
	return true
}

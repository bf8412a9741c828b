package mcpapi

import (
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/httpkit"
)

func rpcError(code int64, cause *contracts.Error) *jsonrpc.Error {
	return &jsonrpc.Error{Code: code, Message: cause.Message, Data: jsonx.Must(map[string]any{"code": cause.Code})}
}

// refuse answers a request that the protocol has not seen.
func refuse(w http.ResponseWriter, cause *contracts.Error) {
	httpkit.WriteRefusal(w, httpkit.Status(cause.Code), cause, refusalOf(cause))
}

func refusalOf(cause *contracts.Error) map[string]any {
	return map[string]any{"jsonrpc": "2.0", "id": nil, "error": rpcError(jsonrpc.CodeInvalidRequest, cause)}
}

// refusingWriter lets a call be answered with 429, for which the SDK has no way.
type refusingWriter struct {
	http.ResponseWriter
	// refusal replaces the answer, if it is set before that begins.
	refusal  atomic.Pointer[contracts.Error]
	begin    sync.Once
	replaced bool
}

func (w *refusingWriter) passes() bool {
	w.begin.Do(func() {
		if cause := w.refusal.Load(); cause != nil {
			w.replaced = true
			refuse(w.ResponseWriter, cause)
		}
	})
	return !w.replaced
}

func (w *refusingWriter) WriteHeader(status int) {
	if w.passes() {
		w.ResponseWriter.WriteHeader(status)
	}
}

func (w *refusingWriter) Write(p []byte) (int, error) {
	if w.passes() {
		return w.ResponseWriter.Write(p)
	}
	return len(p), nil
}

func (w *refusingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

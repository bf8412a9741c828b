package mcpapi

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"sync"
)

// resultWriter finds out which results the connection has taken, which the SDK does not tell. The SDK writes each message at once.
type resultWriter struct {
	http.ResponseWriter
	ctx context.Context

	// mu also keeps an elicitation apart from what the SDK writes.
	mu sync.Mutex
	// taken has the tasks whose results have been handed to the SDK.
	taken map[string]bool
}

// sending comes before a task's result is handed to the SDK.
func (h *httpRequest) sending(ctx context.Context, task string) error {
	if err := h.Rejoin.Sending(ctx, task); err != nil {
		return err
	}
	h.results.mu.Lock()
	defer h.results.mu.Unlock()
	h.results.taken[task] = false
	return nil
}

func (w *resultWriter) Write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// This comes first, because a client may also hang up as soon as it has its result.
	connected := w.ctx.Err() == nil
	n, err := w.ResponseWriter.Write(message)
	if err == nil {
		err = http.NewResponseController(w.ResponseWriter).Flush()
	}
	for task := range w.taken {
		if connected && err == nil && bytes.Contains(message, []byte(task)) {
			w.taken[task] = true
		}
	}
	return n, err
}

func (w *resultWriter) FlushError() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *resultWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// reportResults comes after the SDK has answered.
func (h *httpRequest) reportResults() {
	h.results.mu.Lock()
	defer h.results.mu.Unlock()
	for task, whole := range h.results.taken {
		if err := h.Rejoin.Sent(h.ctx, h.waiter, task, whole); err != nil {
			slog.WarnContext(h.ctx, "the next equal MCP call will get this one's result", "task", task, "error", err)
		}
	}
}

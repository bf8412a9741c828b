package httptool

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/workers/internal/engine"
)

const (
	idHeader   = "Idempotency-Key"
	toolHeader = "Callyard-Tool"
	userHeader = "Callyard-User"
	// These three are not among those that a file may not set, since files of an earlier release could.
	callbackHeader = "Callyard-Callback"
	tenantHeader   = "Callyard-Tenant"
	sandboxHeader  = "Callyard-Sandbox"
)

// CallHeader tells a service which call a request is for.
func CallHeader(ctx context.Context) http.Header {
	call, header := engine.CallOf(ctx), http.Header{}
	header.Set(idHeader, call.ID)
	header.Set(toolHeader, headerText(call.Tool))
	if call.User != "" {
		header.Set(userHeader, headerText(call.User))
	}
	if call.Tenant != "" {
		header.Set(tenantHeader, headerText(call.Tenant))
	}
	if call.Sandbox != "" {
		header.Set(sandboxHeader, call.Sandbox)
	}
	if call.Callback != "" {
		header.Set(callbackHeader, call.Callback)
	}
	if parent := tracing.Parent(ctx); parent != "" {
		header.Set(tracing.Header, parent)
	}
	return header
}

func setByWorker(header string) bool {
	return slices.ContainsFunc([]string{idHeader, toolHeader, userHeader, tracing.Header, "Content-Length", "Transfer-Encoding"},
		func(name string) bool { return strings.EqualFold(name, header) })
}

// headerText percent-encodes what a header would refuse or lose, so that no two texts arrive the same.
func headerText(text string) string {
	var out strings.Builder
	for i, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '%' || c == ' ' && (i == 0 || i == len(text)-1) {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

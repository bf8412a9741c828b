package httpapi

import (
	"context"
	"net/http"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/access"
)

// listedOriginKey marks a request with an end user's token, from a page that the file lists.
type listedOriginKey struct{}

// allowOrigins lets the listed web pages use the routes of end users, with an end user's token alone. It never allows cookies.
func allowOrigins(origins []string, next http.Handler) http.Handler {
	if len(origins) == 0 {
		return next
	}
	allowed := http.NewServeMux()
	for pattern := range endUserRoutes {
		allowed.Handle(pattern, next)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		meant, origin := *r, r.Header.Get("Origin")
		if r.Method == http.MethodOptions {
			meant.Method = r.Header.Get("Access-Control-Request-Method")
		}
		_, pattern := allowed.Handler(&meant)
		if pattern != "" {
			w.Header().Add("Vary", "Origin")
		}
		if pattern == "" || !slices.Contains(origins, origin) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Access-Control-Allow-Origin", origin)
		w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
		switch {
		case r.Method == http.MethodOptions: // GET and POST need no Access-Control-Allow-Methods
			w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, Last-Event-ID")
			w.Header().Set("Access-Control-Max-Age", "600")
			w.WriteHeader(http.StatusNoContent)
		case access.HasUserToken(r.Header.Get("Authorization")):
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), listedOriginKey{}, true)))
		default: // the key is not looked at, so the page does not even learn whether it is one
			writeProblem(w, newProblem(contracts.Forbidden, "a web page needs an end user's token, from POST /v1/user-tokens; a key belongs in the backend"))
		}
	})
}

func fromListedOrigin(r *http.Request) bool { return r.Context().Value(listedOriginKey{}) != nil }

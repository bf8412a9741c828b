// Package retryafter reads how long a server asks its client to wait.
package retryafter

import (
	"net/http"
	"time"
)

// Of returns the wait that Retry-After names, in seconds or as a date, or else 0.
func Of(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if wait, err := time.ParseDuration(value + "s"); err == nil {
		return max(wait, 0)
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

package access

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
)

const (
	// recheckEvery is how long a stream or a wait can outlive its key.
	recheckEvery = 2 * time.Second
	// ipv6Bits is what one customer of a provider gets, all of whose addresses count as one.
	ipv6Bits = 56
)

// request is what [Authenticator.Watch] leaves in a context.
type request struct {
	source netip.Prefix
	end    context.CancelCauseFunc
}

type requestKey struct{}

// Watch goes before every way in. It notes where a request comes from, and lets it be ended with its key.
func (a *Authenticator) Watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, end := context.WithCancelCause(r.Context())
		defer end(nil)
		next.ServeHTTP(w, r.WithContext(context.WithValue(ctx, requestKey{}, request{sourceOf(r, a.proxies), end})))
	})
}

// endWhenRefused ends the request once its credential no longer works. A database that does not answer ends nothing.
func endWhenRefused(ctx context.Context, check func() error) {
	r, watched := ctx.Value(requestKey{}).(request)
	for watched {
		select {
		case <-ctx.Done():
			return
		case <-time.After(recheckEvery):
		}
		if err := check(); errors.Is(err, contracts.Unauthenticated) || errors.Is(err, contracts.TokenExpired) {
			r.end(err)
		}
	}
}

// ParseProxy reads an entry of trusted_proxies.
func ParseProxy(written string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(written); err == nil {
		return address.Unmap().Prefix(address.Unmap().BitLen())
	}
	prefix, err := netip.ParsePrefix(written)
	if err != nil {
		return prefix, fmt.Errorf("%q is neither an address nor a range such as 10.0.0.0/8", written)
	}
	return prefix, nil
}

// sourceOf reads X-Forwarded-For from its end, and only as far as trusted proxies have written it. The rest is the client's own word.
func sourceOf(r *http.Request, proxies []netip.Prefix) netip.Prefix {
	address := parseAddress(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		forwarded := parseAddress(strings.TrimSpace(hop))
		if !forwarded.IsValid() || !slices.ContainsFunc(proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) }) {
			break
		}
		address = forwarded
	}
	source, _ := address.Prefix(min(address.BitLen(), ipv6Bits))
	return source
}

// parseAddress takes one with or without a port.
func parseAddress(written string) netip.Addr {
	address, err := netip.ParseAddr(written)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(written)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

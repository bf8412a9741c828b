package httpkit

import (
	"net/http"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/access"
)

// TenantHeader confines one request to a tenant. It serves where a protocol has no member for that.
const TenantHeader = "Callyard-Tenant"

// ActingForHeader confines a principal to the tenant that the header names. An empty one is refused, since its sender meant to be confined.
func ActingForHeader(principal access.Principal, header http.Header) (access.Principal, error) {
	if named := header.Values(TenantHeader); len(named) > 1 || len(named) == 1 && named[0] == "" {
		return access.Principal{}, contracts.Errorf(contracts.Invalid, "the header %s names exactly one tenant, or is left out", TenantHeader)
	}
	return principal.ActingFor(header.Get(TenantHeader))
}

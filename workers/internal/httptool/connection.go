package httptool

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"callyard.dev/callyard/workers/internal/engine"
)

func (a Access) tokenHeader() string {
	return http.CanonicalHeaderKey(cmp.Or(a.TokenHeader, "Authorization"))
}

// ForUser returns the access of a tool with a connection, without the shared credentials whose place the user's token takes.
func (a Access) ForUser() Access {
	a.Connected, a.Auth, a.Headers = true, Auth{}, maps.Clone(a.Headers)
	maps.DeleteFunc(a.Headers, func(name, _ string) bool { return strings.EqualFold(name, a.tokenHeader()) })
	return a
}

// CheckForUser refuses what [Access.ForUser] would leave out.
func (a Access) CheckForUser() error {
	switch name := a.tokenHeader(); {
	case a.Auth != Auth{}:
		return errors.New("has a connection, so it cannot have auth: the user's own token takes its place")
	case len(a.ForUser().Headers) < len(a.Headers):
		return fmt.Errorf("has a connection, so headers cannot have %s: the user's own token goes there", name)
	case !httpguts.ValidHeaderFieldName(name) || setByWorker(name) || name == tenantHeader || name == callbackHeader || name == "Host":
		return fmt.Errorf("token_header: %q cannot carry the token", a.TokenHeader)
	}
	return nil
}

// connect has the client send each call's own token.
func (c *Client) connect(address string, access Access) error {
	if target, err := url.Parse(address); err == nil && target.User != nil {
		return errors.New("has a connection, so the URL cannot have a name and password")
	}
	c.tokenHeader = access.tokenHeader()
	if access.TokenHeader == "" {
		c.tokenPrefix = "Bearer "
	}
	return access.CheckForUser()
}

// addUserToken needs no care for redirects, since none is followed to another origin.
func (c *Client) addUserToken(request *http.Request) {
	if c.tokenHeader != "" {
		request.Header.Set(c.tokenHeader, c.tokenPrefix+engine.CallOf(request.Context()).AccessToken.Reveal())
	}
}

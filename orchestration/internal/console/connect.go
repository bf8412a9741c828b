package console

import (
	"cmp"
	"crypto/rand"
	"encoding/json"

	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/connection"
)

// connectCookie ties a consent to the browser in which it began. It does not say whose browser that is.
const connectCookie = "callyard-connect"

// browser asks for a sign-in only if the connection has no backend that vouches for the user.
func (c *console) browser(r *pageRequest, secret string) connection.Browser {
	return connection.Browser{Secret: secret, SignedIn: func() (_ access.Principal, err error) {
		r.viewer, err = c.identify(r.Request)
		return r.viewer.Principal, err
	}}
}

func (c *console) beginConsent(r *pageRequest) error {
	secret := cmp.Or(c.cookie(r.Request, connectCookie), rand.Text()) // another tab may be at a provider
	provider, err := c.Connections.Begin(r.Context(), r.PathValue("id"), c.browser(r, secret))
	if err != nil {
		return err
	}
	c.setCookie(r, connectCookie, secret, connection.ConsentTime)
	return r.redirect(provider)
}

func (c *console) finishConsent(r *pageRequest) error {
	name := r.PathValue("name")
	backend, err := c.Connections.Return(r.Context(), name, r.URL.Query(), c.browser(r, c.cookie(r.Request, connectCookie)))
	switch {
	case err != nil:
		return err
	case backend != "":
		return r.redirect(backend)
	}
	return r.render("connected", "Connected", name)
}

func (c *console) clientDocument(r *pageRequest) error {
	document, err := c.Connections.ClientDocument(r.PathValue("name"))
	if err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(r.w).Encode(document)
}

package httptool

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"callyard.dev/callyard/workers/internal/secrets"
)

// Access is what a file adds to every request to a service.
type Access struct {
	Headers map[string]string `json:"headers"`
	Query   map[string]string `json:"query"`
	Auth    Auth              `json:"auth"`
	// TokenHeader and Connected are about the user's own token.
	TokenHeader string `json:"token_header" doc:"With a connection: the header that gets the user's token as it is, in place of Authorization: Bearer."`
	Connected   bool   `json:"-"`
	// Secret is a credential among the above whose name may not show it to be one.
	Secret string `json:"-"`
}

// Auth holds at most one way to fill the Authorization header.
type Auth struct {
	Bearer *string `json:"bearer"`
	Basic  *Basic  `json:"basic"`
	OAuth2 *OAuth2 `json:"oauth2"`
}

// Basic is a user's name and password.
type Basic struct {
	Username string `json:"username"`
	Password string `json:"password"`
}

// Client sends requests to one service, and keeps its credentials out of what comes back.
type Client struct {
	header  http.Header
	query   url.Values
	tokens  *tokenSource
	secrets secrets.Set
	// tokenHeader is where the user's token goes, if the tool has a connection.
	tokenHeader, tokenPrefix string
}

// NewClient checks the settings for the service at address. Its errors quote no value.
func NewClient(address string, access Access) (*Client, error) {
	if !hasFixedHost(address) {
		return nil, errors.New("the URL must start with http:// or https:// and a fixed host")
	}
	c := &Client{header: http.Header{}, query: url.Values{}}
	if access.Connected {
		if err := c.connect(address, access); err != nil {
			return nil, err
		}
	}
	c.secrets.AddURL(address)
	c.secrets.Add(strings.TrimSpace(access.Secret))
	for name, value := range access.Headers {
		value = strings.TrimSpace(value) // a secret from a file often ends with a newline
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("headers: %q has a character that a header cannot hold", name)
		}
		if setByWorker(name) {
			return nil, fmt.Errorf("headers: %s is set by the worker", name)
		}
		if strings.EqualFold(name, "Accept-Encoding") && value != "identity" {
			continue // Go decompresses only what it has asked for itself
		}
		c.header.Set(name, value)
		c.secrets.AddParameter(name, value)
	}
	for name, value := range access.Query {
		c.query.Set(name, value)
		c.secrets.AddParameter(name, value)
	}
	if err := c.authorize(access.Auth); err != nil {
		return nil, fmt.Errorf("auth: %w", err)
	}
	return c, nil
}

// Braces are not valid in a scheme or a host, so an argument can choose neither.
func hasFixedHost(address string) bool {
	target, err := url.Parse(address)
	return err == nil && target.Host != "" && (target.Scheme == "http" || target.Scheme == "https")
}

func (c *Client) authorize(auth Auth) (err error) {
	ways := []bool{auth.Bearer != nil, auth.Basic != nil, auth.OAuth2 != nil, c.header["Authorization"] != nil}
	switch {
	case len(slices.DeleteFunc(ways, func(given bool) bool { return !given })) > 1:
		return errors.New("give only one of bearer, basic, oauth2 and an Authorization header")
	case auth.Bearer != nil:
		token := strings.TrimSpace(*auth.Bearer)
		if token == "" || !httpguts.ValidHeaderFieldValue(token) {
			return errors.New("bearer is empty, or has a character that a header cannot hold")
		}
		c.header.Set("Authorization", "Bearer "+token)
		c.secrets.Add(token)
	case auth.Basic != nil:
		if strings.Contains(auth.Basic.Username, ":") {
			return errors.New("basic: a username cannot hold a colon")
		}
		c.header.Set("Authorization", "Basic "+auth.Basic.encoded())
		c.secrets.AddBasic(auth.Basic.Username, auth.Basic.Password)
	case auth.OAuth2 != nil:
		client := auth.OAuth2.basic()
		c.secrets.AddBasic(client.Username, client.Password)
		c.secrets.Add(auth.OAuth2.ClientSecret)
		c.tokens, err = newTokenSource(*auth.OAuth2)
	}
	return err
}

func (b Basic) encoded() string {
	return base64.StdEncoding.EncodeToString([]byte(b.Username + ":" + b.Password))
}

// Sets reports whether a header, a cookie or a query parameter is the client's to fill, and so no argument's.
func (c *Client) Sets(in, name string) bool {
	switch in {
	case "header":
		return setByWorker(name) || strings.EqualFold(name, tenantHeader) || strings.EqualFold(name, c.tokenHeader) || c.header.Values(name) != nil
	case "cookie":
		_, err := (&http.Request{Header: c.header}).Cookie(name)
		return err == nil
	}
	return in == "query" && c.query.Has(name)
}

// addFixedParts adds what the file fixes.
func (c *Client) addFixedParts(request *http.Request) error {
	for name := range request.URL.Query() {
		if c.query.Has(name) {
			return fmt.Errorf("/%s: cannot be set", name)
		}
	}
	request.URL.RawQuery = strings.Trim(request.URL.RawQuery+"&"+c.query.Encode(), "&")
	for name := range c.header {
		value := c.header.Get(name)
		if own := request.Header.Get(name); name == "Cookie" && own != "" {
			value += "; " + own
		}
		request.Header.Set(name, value)
	}
	if host := c.header.Get("Host"); host != "" {
		request.Host = host
	}
	return nil
}

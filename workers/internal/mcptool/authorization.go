package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/workers/internal/engine"
)

var errUnauthorized = errors.New("the server does not let the worker in")

// userToken is "" unless the context is that of a call whose tool names a connection.
func userToken(ctx context.Context) string { return engine.CallOf(ctx).AccessToken.Reveal() }

// authorized sends a request with the token that it should have, if any.
func (h *httpTransport) authorized(request *http.Request, e *exchange, send func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	if token := cmp.Or(h.userToken, userToken(request.Context())); token != "" {
		return send(withToken(request, token))
	}
	if h.tokens == nil {
		return send(request)
	}
	token, err := h.tokens.Access(request.Context())
	if err != nil {
		return nil, err
	}
	response, err := send(withToken(request, token))
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	if h.tokens.Refused(token); e.call {
		return response, nil // only the orchestrator repeats a call
	}
	_ = response.Body.Close()
	if token, err = h.tokens.Access(request.Context()); err != nil {
		return nil, err
	}
	if request = withToken(request, token); request.GetBody != nil {
		request.Body, _ = request.GetBody()
	}
	return send(request)
}

func withToken(request *http.Request, token string) *http.Request {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+token)
	return request
}

func (r response) lacksScope() bool {
	return r.status == http.StatusForbidden && r.challenge["error"] == "insufficient_scope"
}

func (r response) unauthorized() bool { return r.status == http.StatusUnauthorized || r.lacksScope() }

// orUnauthorized replaces the error of one of the worker's own requests, if its credential is the cause.
func (s *server) orUnauthorized(err error) error {
	if refused, ok := errors.AsType[*refusedRequest](err); ok && refused.unauthorized() {
		return fmt.Errorf("%w: %s", errUnauthorized, s.advice(refused.response))
	}
	return err
}

// advice says what to do about the worker's own credential.
func (s *server) advice(r response) string {
	oauth := s.config.OAuth
	switch {
	case r.lacksScope() && oauth != nil && oauth.TokenFile != "":
		return r.missingScope() + `; list the scopes under oauth, and run "worker login" again`
	case r.lacksScope() && oauth != nil:
		return r.missingScope() + "; list the scopes under oauth"
	case r.lacksScope():
		return r.missingScope()
	case oauth != nil:
		return "HTTP 401: it does not take the token from its authorization server"
	case s.config.hasHeader("Authorization"):
		return "HTTP 401: it does not take the Authorization in headers"
	}
	return `HTTP 401: it wants a credential. For OAuth, add "oauth: {token_file: NAME.json}" to its entry and run "worker login"; for a key, add headers`
}

func (r response) missingScope() string {
	if r.challenge["scope"] == "" {
		return "HTTP 403: the token lacks a scope"
	}
	return fmt.Sprintf("HTTP 403: the token needs the scopes %.300q", r.challenge["scope"])
}

// unauthorized judges a call whose credential was turned away, and which so has not run. It is worth a repeat if a new token can be had.
func (s *server) unauthorized(ctx context.Context, r response, reason string) *engine.Verdict {
	switch asUser := userToken(ctx) != ""; {
	case asUser && !r.lacksScope():
		return engine.TokenRefused("The MCP server did not take the user's token.")
	case asUser:
		reason = r.missingScope()
	case r.lacksScope():
		reason = s.advice(r)
	case s.config.OAuth == nil:
		reason = lines(reason, s.advice(r))
	default:
		return &engine.Verdict{Outcome: contracts.NoEffect, Message: "The MCP server did not take the worker's token."}
	}
	return refusedCall(s.secrets.Hide(reason))
}

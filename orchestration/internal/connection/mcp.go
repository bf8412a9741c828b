package connection

import (
	"context"
	"log/slog"
	"maps"
	"net/url"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/oauthdiscovery"
)

// rediscoverAfter is how long a replica goes by what an MCP server has said.
const rediscoverAfter = 10 * time.Minute

// source is where discovery has led for a consent, and so for its tokens. An MCP server can name another
// authorization server at any time, and that one must get no code or refresh token of the first.
type source struct {
	Issuer   string `json:"issuer"`
	Client   string `json:"client"`
	Resource string `json:"resource"`
}

// discoveries are one replica's.
type discoveries struct {
	// running has all callers share one request, to discover or to register.
	running singleflight.Group
	latest  sync.Map // a discovery by its connection's name
}

type discovery struct {
	oauthdiscovery.Server
	at time.Time
}

// mcpProvider first asks an MCP server when a token is wanted, so one that is down does not hold up a start.
func (s *Service) mcpProvider(ctx context.Context, name string, c Config) (provider, error) {
	found, err, _ := s.discoveries.running.Do(name, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), providerTimeout)
		defer cancel()
		server, err := s.discover(ctx, name, c)
		if err != nil {
			return nil, unusable(ctx, name, "the authorization server of its MCP server could not be found", err)
		}
		client, registration, err := s.client(ctx, name, c, server)
		if err != nil {
			return nil, unusable(ctx, name, "Callyard has no client at the authorization server of its MCP server", err)
		}
		p := provider{
			Config: *server.Config(client, s.links.ConnectCallback(name)), revokeURL: server.RevocationURL, transport: server.HTTPClient().Transport,
			authParams: map[string]string{"resource": server.Resource}, tokenParams: url.Values{"resource": {server.Resource}},
			source: source{server.Issuer, client.ID, server.Resource}, namesIssuer: server.NamesIssuer, registration: registration,
			pinned: c.refreshes(),
		}
		maps.Copy(p.authParams, c.Params)
		return p, nil
	})
	p, _ := found.(provider)
	return p, err
}

// unusable keeps the cause to the log, since it quotes a stranger, and a model may read the error.
func unusable(ctx context.Context, name, why string, cause error) error {
	slog.WarnContext(ctx, "a connection cannot be used, since "+why, "connection", name, "error", cause)
	return contracts.Errorf(contracts.Unavailable, "the connection %s cannot be used now: %s; the orchestrator's log says why", name, why)
}

// discover goes by the last answer while there is no new one: tokens can be refreshed and revoked without the MCP server.
func (s *Service) discover(ctx context.Context, name string, c Config) (oauthdiscovery.Server, error) {
	stored, _ := s.discoveries.latest.Load(name)
	last, known := stored.(discovery)
	if known && time.Since(last.at) < rediscoverAfter {
		return last.Server, nil
	}
	server, err := oauthdiscovery.Discover(ctx, c.MCP, oauthdiscovery.Options{Issuer: c.Issuer, Scopes: c.Scopes})
	if err != nil && !known {
		return server, err
	} else if err != nil {
		slog.WarnContext(ctx, "going by what an MCP server last said of its authorization server", "connection", name, "error", err)
		server = last.Server
	}
	s.discoveries.latest.Store(name, discovery{server, time.Now()})
	return server, nil
}

// gave reports whether tokens may be sent to this provider. Those that a backend has stored have no source.
func (p provider) gave(t tokens) bool {
	return t.Source == p.source || t.Source == source{} && p.pinned
}

// answeredBy checks the iss of RFC 9207. Without that, a server that sends the user on to another gets that one's code.
func (g grant) answeredBy(issuer string) bool {
	return g.Source == source{} || issuer == g.Source.Issuer || issuer == "" && !g.NamesIssuer
}

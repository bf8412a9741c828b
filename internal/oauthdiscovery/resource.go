package oauthdiscovery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const (
	wellKnown        = "/.well-known/oauth-protected-resource"
	maxMetadataBytes = 1 << 20
)

// Challenge returns the parameters of a response's Bearer challenge, or nil if it has none.
func Challenge(header http.Header) map[string]string {
	challenges, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if challenge.Scheme == "bearer" {
			return challenge.Params
		}
	}
	return nil
}

// describeResource returns what an MCP server says of itself (RFC 9728), and the issuers that it trusts.
func describeResource(ctx context.Context, address string) (server Server, issuers []string, err error) {
	if err := Loopback.checkAddress(address); err != nil {
		return server, nil, fmt.Errorf("the MCP server's URL: %w", err)
	}
	challenge, network, err := probe(ctx, address)
	if err != nil {
		return server, nil, fmt.Errorf("the MCP server does not answer: %w", withoutURL(err))
	}
	target, _ := url.Parse(address)
	origin := target.Scheme + "://" + target.Host
	server = Server{Resource: origin + target.EscapedPath(), Scopes: strings.Fields(challenge["scope"]), Network: network}
	places := slices.Compact([]string{origin + wellKnown + strings.TrimSuffix(target.EscapedPath(), "/"), origin + wellKnown})
	if named := challenge["resource_metadata"]; named != "" {
		places = slices.Insert(places, 0, named)
	}
	for _, place := range places {
		metadata, err := fetchMetadata(ctx, server.HTTPClient(), place)
		switch {
		case err != nil:
			return server, nil, fmt.Errorf("the MCP server's metadata: %w", withoutURL(err))
		case metadata == nil:
			continue
		case !covers(metadata.Resource, target):
			return server, nil, fmt.Errorf("the MCP server's metadata is that of another resource, %.200q", metadata.Resource)
		case len(metadata.AuthorizationServers) == 0:
			return server, nil, errors.New("the MCP server's metadata names no authorization server")
		}
		if server.Resource = metadata.Resource; len(server.Scopes) == 0 {
			server.Scopes = metadata.ScopesSupported
		}
		return server, metadata.AuthorizationServers, nil
	}
	// In the revision of 2025-03-26, a server is its own authorization server.
	return server, []string{origin}, nil
}

// probe makes a request without a token. The network is that of the peer that has shown the server's
// certificate: a look-up of the name would let whoever owns it claim to be private.
func probe(ctx context.Context, address string) (challenge map[string]string, network Network, err error) {
	var peer netip.AddrPort
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if !peer.IsValid() {
			peer, _ = netip.ParseAddrPort(got.Conn.RemoteAddr().String())
		}
	}})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return nil, Public, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := Server{Network: Loopback}.HTTPClient().Do(request)
	if err != nil {
		return nil, Public, err
	}
	defer response.Body.Close()
	if network = networkOf(peer.Addr()); proxied(request) {
		network = networkOfHost(request.URL.Hostname())
	}
	return Challenge(response.Header), network, nil
}

// fetchMetadata returns nil if there is none at that place. The SDK's own function wants the resource
// to equal the URL, whereas many servers name their origin.
func fetchMetadata(ctx context.Context, client *http.Client, place string) (*oauthex.ProtectedResourceMetadata, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var metadata oauthex.ProtectedResourceMetadata
	switch {
	case response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests:
		return nil, fmt.Errorf("HTTP %d", response.StatusCode)
	case response.StatusCode != http.StatusOK || !strings.Contains(response.Header.Get("Content-Type"), "json"):
		return nil, nil
	case json.NewDecoder(io.LimitReader(response.Body, maxMetadataBytes)).Decode(&metadata) != nil:
		return nil, errors.New("it is not a JSON document of RFC 9728 within 1 MiB")
	}
	return &metadata, nil
}

// covers reports whether a resource is the target, or a path above it. Otherwise one server could ask for another's tokens.
func covers(resource string, target *url.URL) bool {
	parsed, err := url.Parse(resource)
	return err == nil && sameOrigin(parsed, target) && strings.HasPrefix(target.Path+"/", strings.TrimSuffix(parsed.Path, "/")+"/")
}

func sameOrigin(a, b *url.URL) bool {
	usual := map[string]string{"http": "80", "https": "443"}[a.Scheme]
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && cmp.Or(a.Port(), usual) == cmp.Or(b.Port(), usual)
}

// withoutURL drops an address, which may hold a key.
func withoutURL(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}

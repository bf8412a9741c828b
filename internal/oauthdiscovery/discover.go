// Package oauthdiscovery finds the authorization server of an MCP server, and gets tokens for that MCP server from it.
package oauthdiscovery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const discoverFor = 30 * time.Second

// Server is an authorization server, as it serves one MCP server. It can be stored as JSON.
type Server struct {
	// Resource names the MCP server in each request, so that its tokens are good nowhere else.
	Resource string   `json:"resource"`
	Scopes   []string `json:"scopes,omitempty"`

	Issuer          string   `json:"issuer"`
	AuthURL         string   `json:"auth_url,omitempty"`
	TokenURL        string   `json:"token_url"`
	RegistrationURL string   `json:"registration_url,omitempty"`
	RevocationURL   string   `json:"revocation_url,omitempty"`
	AuthMethods     []string `json:"auth_methods,omitempty"`
	// NamesIssuer is set if its redirects have the iss parameter of RFC 9207.
	NamesIssuer bool `json:"names_issuer,omitempty"`
	// ClientIDDocuments is set if a client's id may be the https URL of a document that describes it.
	ClientIDDocuments bool `json:"client_id_documents,omitempty"`

	// Network is where the MCP server is. No request goes to a more private one.
	Network Network `json:"network,omitempty"`
}

// Options are what the caller knows better than the MCP server.
type Options struct {
	// Issuer is the only authorization server to accept. It keeps a client's secret from any other.
	Issuer string
	Scopes []string
	// ClientCredentials asks for a server that gives tokens to a client, and not by a person's consent.
	ClientCredentials bool
}

// ErrNoClientCredentials says that a person must consent.
var ErrNoClientCredentials = errors.New("it does not offer the client credentials grant")

// Discover asks the MCP server at address which authorization server it trusts, and checks that one's metadata.
func Discover(ctx context.Context, address string, options Options) (Server, error) {
	ctx, cancel := context.WithTimeout(ctx, discoverFor)
	defer cancel()
	server, issuers, err := describeResource(ctx, address)
	if err != nil {
		return Server{}, err
	}
	chosen := slices.IndexFunc(issuers, func(issuer string) bool { return options.Issuer == "" || sameIssuer(issuer, options.Issuer) })
	if chosen < 0 {
		return Server{}, fmt.Errorf("the MCP server names the authorization servers %.200q, and not %s", issuers, options.Issuer)
	}
	metadata, err := auth.GetAuthServerMetadata(ctx, issuers[chosen], server.HTTPClient())
	if err == nil {
		err = check(metadata, server.Network, options)
	}
	if err != nil {
		return Server{}, fmt.Errorf("the authorization server %.200q: %w", issuers[chosen], err)
	}
	server.Issuer, server.NamesIssuer = metadata.Issuer, metadata.AuthorizationResponseIssParameterSupported
	server.AuthURL, server.TokenURL = metadata.AuthorizationEndpoint, metadata.TokenEndpoint
	server.RegistrationURL, server.RevocationURL = metadata.RegistrationEndpoint, metadata.RevocationEndpoint
	server.AuthMethods, server.ClientIDDocuments = metadata.TokenEndpointAuthMethodsSupported, metadata.ClientIDMetadataDocumentSupported
	if options.Scopes != nil {
		server.Scopes = options.Scopes
	}
	// OpenID providers give no refresh token without this scope. Asked for alone, it would replace their default scopes.
	const offline = "offline_access"
	if !options.ClientCredentials && len(server.Scopes) > 0 && slices.Contains(metadata.ScopesSupported, offline) && !slices.Contains(server.Scopes, offline) {
		server.Scopes = append(slices.Clone(server.Scopes), offline)
	}
	return server, nil
}

func check(metadata *oauthex.AuthServerMeta, network Network, options Options) error {
	switch {
	case metadata == nil:
		return errors.New("it publishes no metadata")
	case options.ClientCredentials:
		// Many servers that have the grant list none at all.
		if grants := metadata.GrantTypesSupported; grants != nil && !slices.Contains(grants, "client_credentials") {
			return ErrNoClientCredentials
		}
	case !slices.Contains(metadata.CodeChallengeMethodsSupported, "S256"):
		return errors.New("it does not offer PKCE with S256, which MCP requires")
	default:
		if err := network.checkAddress(metadata.AuthorizationEndpoint); err != nil {
			return fmt.Errorf("authorization_endpoint: %w", err)
		}
	}
	if err := network.checkAddress(metadata.TokenEndpoint); err != nil {
		return fmt.Errorf("token_endpoint: %w", err)
	}
	return nil
}

// HasIssuer reports whether it is the server of that name.
func (s Server) HasIssuer(issuer string) bool { return sameIssuer(s.Issuer, issuer) }

func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

package oauthdiscovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// The ways in which a client proves itself at the token endpoint.
const noSecret, secretInHeader, secretInForm = "none", "client_secret_basic", "client_secret_post"

// Client is Callyard's identity at one authorization server.
type Client struct {
	ID     string `json:"id"`
	Secret string `json:"secret,omitempty"`
	// AuthMethod is the one that it was registered with, if that is known.
	AuthMethod string `json:"auth_method,omitempty"`
}

// ErrNoRegistration says that somebody must register a client by hand.
var ErrNoRegistration = errors.New("the authorization server does not let clients register themselves")

// Register makes a client (RFC 7591) to which people are sent back at redirectURL.
func (s Server) Register(ctx context.Context, redirectURL string) (Client, error) {
	if s.RegistrationURL == "" {
		return Client{}, ErrNoRegistration
	}
	wanted := &oauthex.ClientRegistrationMetadata{
		ClientName: "Callyard", ApplicationType: "web", RedirectURIs: []string{redirectURL}, Scope: strings.Join(s.Scopes, " "),
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		TokenEndpointAuthMethod: s.firstOffered(noSecret, secretInHeader, secretInForm),
	}
	if target, err := url.Parse(redirectURL); err == nil && networkOfHost(target.Hostname()) == Loopback {
		wanted.ApplicationType = "native"
	}
	made, err := oauthex.RegisterClient(ctx, s.RegistrationURL, wanted, s.HTTPClient())
	if err != nil {
		return Client{}, fmt.Errorf("registering a client: %.300q", err.Error())
	}
	return Client{ID: made.ClientID, Secret: made.ClientSecret, AuthMethod: cmp.Or(made.TokenEndpointAuthMethod, wanted.TokenEndpointAuthMethod)}, nil
}

func (s Server) firstOffered(methods ...string) string {
	for _, method := range methods {
		if slices.Contains(s.AuthMethods, method) {
			return method
		}
	}
	return ""
}

// Config is the client's configuration for golang.org/x/oauth2.
func (s Server) Config(client Client, redirectURL string) *oauth2.Config {
	style := oauth2.AuthStyleAutoDetect
	switch {
	case client.Secret == "" || client.AuthMethod == secretInForm:
		style = oauth2.AuthStyleInParams
	case client.AuthMethod == secretInHeader:
		style = oauth2.AuthStyleInHeader
	}
	return &oauth2.Config{
		ClientID: client.ID, ClientSecret: client.Secret, RedirectURL: redirectURL, Scopes: s.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: s.AuthURL, TokenURL: s.TokenURL, AuthStyle: style},
	}
}

// ConsentURL is where a person consents. The verifier is from [oauth2.GenerateVerifier].
func (s Server) ConsentURL(client Client, redirectURL, state, verifier string) string {
	return s.Config(client, redirectURL).AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", s.Resource))
}

// Exchange gets tokens for the query with which a person has come back. The caller has checked its state.
func (s Server) Exchange(ctx context.Context, client Client, redirectURL, verifier string, query url.Values) (*oauth2.Token, error) {
	// Without this, a server that sends the person on to another gets that one's code.
	if issuer := query.Get("iss"); (s.NamesIssuer || issuer != "") && issuer != s.Issuer {
		return nil, fmt.Errorf("the answer names the issuer %.200q, and not %q", issuer, s.Issuer)
	}
	if query.Has("error") {
		return nil, fmt.Errorf("the authorization server refused: %.300q", strings.TrimSpace(query.Get("error")+" "+query.Get("error_description")))
	}
	return s.Config(client, redirectURL).Exchange(context.WithValue(ctx, oauth2.HTTPClient, s.HTTPClient()),
		query.Get("code"), oauth2.VerifierOption(verifier), oauth2.SetAuthURLParam("resource", s.Resource))
}

// Refresh gets new tokens. An [oauth2.TokenSource] would leave out the resource, which MCP requires.
func (s Server) Refresh(ctx context.Context, client Client, refreshToken string) (*oauth2.Token, error) {
	return s.token(ctx, client, nil, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refreshToken}})
}

// ClientToken gets a token for the client itself.
func (s Server) ClientToken(ctx context.Context, client Client) (*oauth2.Token, error) {
	return s.token(ctx, client, s.Scopes, url.Values{})
}

func (s Server) token(ctx context.Context, client Client, scopes []string, form url.Values) (*oauth2.Token, error) {
	form.Set("resource", s.Resource)
	config := clientcredentials.Config{
		ClientID: client.ID, ClientSecret: client.Secret, TokenURL: s.TokenURL, Scopes: scopes,
		EndpointParams: form, AuthStyle: s.Config(client, "").Endpoint.AuthStyle,
	}
	return config.Token(context.WithValue(ctx, oauth2.HTTPClient, s.HTTPClient()))
}

package connection

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/oauthdiscovery"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// client chooses in the order that MCP prefers: the file's client, a document, a registration.
// One that is registered already goes before a document, since users' tokens depend on it. purpose is then that of its row.
func (s *Service) client(ctx context.Context, name string, c Config, server oauthdiscovery.Server) (_ oauthdiscovery.Client, purpose string, _ error) {
	if c.ClientID != "" {
		return oauthdiscovery.Client{ID: c.ClientID, Secret: c.ClientSecret}, "", nil
	}
	ctx = tenancy.All(ctx) // a client serves every tenant
	redirect, document := s.links.ConnectCallback(name), s.links.ConnectClient(name)
	purpose = fmt.Sprintf("%q %q %q %q", server.Issuer, server.Resource, redirect, c.Scopes)
	row, err := s.record.OAuthClient(ctx, purpose)
	if err == nil && row.ID == "" {
		if server.ClientIDDocuments && strings.HasPrefix(document, "https://") && !c.Register {
			return oauthdiscovery.Client{ID: document}, "", nil
		}
		row, err = s.register(ctx, name, server, purpose)
	}
	client := oauthdiscovery.Client{ID: row.ID}
	if err == nil && row.Secret.Key != "" {
		client.Secret, err = open[string](s.keys, clientAccount(row), row.Secret)
	}
	return client, purpose, err
}

// register returns the client that is stored, which is another replica's if that one was quicker.
func (s *Service) register(ctx context.Context, name string, server oauthdiscovery.Server, purpose string) (record.OAuthClient, error) {
	made, err := server.Register(ctx, s.links.ConnectCallback(name))
	switch {
	case errors.Is(err, oauthdiscovery.ErrNoRegistration):
		return record.OAuthClient{}, fmt.Errorf("%w; register one at %s with the redirect URI %s, and give the connection its client_id",
			err, server.Issuer, s.links.ConnectCallback(name))
	case err != nil:
		return record.OAuthClient{}, err
	case made.ID == "" || checkToken(made.ID) != nil || len(made.Secret) > maxTokenBytes:
		return record.OAuthClient{}, errors.New("the client that it has registered has an id or a secret that cannot be used")
	}
	row := record.OAuthClient{Purpose: purpose, ID: made.ID}
	if made.Secret != "" {
		row.Secret = s.keys.seal(clientAccount(row), made.Secret)
	}
	slog.InfoContext(ctx, "registered a client", "connection", name, "issuer", server.Issuer, "client_id", made.ID)
	return s.record.AddOAuthClient(ctx, row)
}

// clientAccount binds a sealed secret to its issuer. No user's account has an empty user.
func clientAccount(row record.OAuthClient) Account { return Account{Name: row.Purpose + row.ID} }

// forgetIfUnknown reports whether the provider has dropped a registered client. The next consent then registers another.
func (s *Service) forgetIfUnknown(ctx context.Context, p provider, failure error) bool {
	if failed, ok := errors.AsType[*fault](failure); !ok || !failed.unknownClient || p.registration == "" {
		return false
	}
	return s.record.DropOAuthClient(ctx, record.OAuthClient{Purpose: p.registration, ID: p.ClientID}) == nil
}

func (s *Service) resealClients(ctx context.Context, oldKey string) (failure error) {
	rows, err := s.record.OAuthClientsSealedWith(ctx, oldKey)
	for _, row := range rows {
		secret, err := open[string](s.keys, clientAccount(row), row.Secret)
		if err == nil {
			row.Secret = s.keys.seal(clientAccount(row), secret)
			err = s.record.ResealOAuthClient(ctx, row)
		}
		if err != nil {
			failure = fmt.Errorf("the secret of the client %s stays under its old key: %w", row.ID, err)
		}
	}
	return errors.Join(err, failure)
}

// ClientDocument describes Callyard to an authorization server that takes its URL as a client's id. It is public.
type ClientDocument struct {
	ID string `json:"client_id"`
	oauthex.ClientRegistrationMetadata
}

// ClientDocument returns that of a connection which may use one.
func (s *Service) ClientDocument(name string) (ClientDocument, error) {
	if c := s.configs[name]; c.MCP == "" || c.ClientID != "" || c.Register {
		return ClientDocument{}, contracts.Errorf(contracts.NotFound, "there is no such client")
	}
	return ClientDocument{s.links.ConnectClient(name), oauthex.ClientRegistrationMetadata{
		ClientName: "Callyard", RedirectURIs: []string{s.links.ConnectCallback(name)}, TokenEndpointAuthMethod: "none",
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
	}}, nil
}

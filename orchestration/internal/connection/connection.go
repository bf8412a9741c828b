// Package connection keeps each user's own tokens for outside services: it gets them by consent or from a backend,
// encrypts them, refreshes them, and removes them. No other package sees a refresh token.
package connection

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/link"
	"callyard.dev/callyard/orchestration/internal/record"
)

const defaultExpires = time.Hour

// Config is one entry of connections in the orchestrator's file.
type Config struct {
	Tools        policy.Patterns     `json:"tools" doc:"Names and globs. No other tool gets a token of this connection."`
	AuthURL      string              `json:"auth_url" doc:"Where the user consents. Without it, only a backend can store tokens."`
	TokenURL     string              `json:"token_url"`
	RevokeURL    string              `json:"revoke_url" doc:"Where revoked tokens are made void (RFC 7009)."`
	ClientID     string              `json:"client_id"`
	ClientSecret string              `json:"client_secret"`
	Scopes       []string            `json:"scopes"`
	Params       map[string]string   `json:"params" doc:"Added to auth_url, such as access_type: offline."`
	ReturnURL    string              `json:"return_url" doc:"The backend's page that says who has consented. Without it, the user signs in to the console."`
	Expires      configfile.Duration `json:"expires" doc:"How long a call waits for the user to connect. The default is 1h."`

	MCP      string `json:"mcp" doc:"An MCP server's URL, in place of auth_url, token_url and revoke_url. It is asked for its authorization server."`
	Issuer   string `json:"issuer" doc:"With mcp: the only authorization server to accept."`
	Register bool   `json:"register" doc:"With mcp: register a client, even where a client ID metadata document would be taken."`
}

// asksConsent reports whether a user can connect an account by a link.
func (c Config) asksConsent() bool { return c.AuthURL != "" || c.MCP != "" }

// refreshes reports whether a refresh token that a backend has got is of any use.
func (c Config) refreshes() bool { return c.TokenURL != "" || c.Issuer != "" && c.ClientID != "" }

func (c Config) expires() time.Duration { return cmp.Or(time.Duration(c.Expires), defaultExpires) }

// Configs are all of the file's, by name.
type Configs map[string]Config

// ForRules returns what the pure rules may know of them.
func (configs Configs) ForRules() map[string]definition.Connection {
	known := map[string]definition.Connection{}
	for name, c := range configs {
		known[name] = definition.Connection{Tools: c.Tools, Expires: c.expires(), HasLink: c.asksConsent()}
	}
	return known
}

// Account is what a token belongs to: one user of one tenant, at one connection.
type Account = record.Account

// Service works on the tokens of all users. Unless a method takes a principal, its caller must have checked who asks.
type Service struct {
	configs Configs
	keys    keyring
	record  *record.Store
	links   link.Base
	// send takes committed deliveries.
	send func([]delivery.Delivery)

	refreshes   sync.WaitGroup
	discoveries discoveries
}

// New returns a service that seals with the first of the keys, and opens with any.
func New(configs Configs, keys []string, store *record.Store, links link.Base, send func([]delivery.Delivery)) (*Service, error) {
	if len(configs) > 0 && len(keys) == 0 {
		return nil, errors.New("connections need connection_keys in the orchestrator's file; make a key with: openssl rand -base64 32")
	}
	ring, err := newKeyring(keys)
	return &Service{configs: configs, keys: ring, record: store, links: links, send: send}, err
}

// Wait returns once no refresh is under way. A provider that rotates refresh tokens gives each only once, so a stop must not cut one short.
func (s *Service) Wait() { s.refreshes.Wait() }

// Serves reports whether a tool may have the tokens of a connection.
func (s *Service) Serves(name, tool string) bool { return s.configs[name].Tools.Match(tool) }

func (s *Service) config(name string) (Config, error) {
	config, known := s.configs[name]
	if !known {
		return config, contracts.Errorf(contracts.NotFound, "there is no connection %q; the orchestrator's file has: %s",
			text.Clip(name, 100), strings.Join(slices.Sorted(maps.Keys(s.configs)), ", "))
	}
	return config, nil
}

// connect stores an account's tokens, and wakes the tasks that wait for them.
func (s *Service) connect(ctx context.Context, to Account, given tokens, expires time.Time, cause record.Cause, from *record.Consent) (record.Connection, error) {
	stored, wakeUps, err := s.record.Connect(ctx, to, s.sealTokens(to, given, expires), cause, from)
	if err == nil {
		s.send(wakeUps)
	}
	return stored, err
}

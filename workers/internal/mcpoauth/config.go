// Package mcpoauth gets and keeps the worker's own tokens for an MCP server.
package mcpoauth

import (
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"callyard.dev/callyard/internal/loopback"
	"callyard.dev/callyard/internal/oauthdiscovery"
)

// Config says as whom the worker signs in.
type Config struct {
	TokenFile    string   `json:"token_file" doc:"Where \"worker login\" saves a person's tokens. Without it, the worker signs in with client_id and client_secret alone."`
	ClientID     string   `json:"client_id" doc:"A client that you have registered. Without it, \"worker login\" registers one."`
	ClientSecret string   `json:"client_secret"`
	Issuer       string   `json:"issuer" doc:"The only authorization server to accept."`
	Scopes       []string `json:"scopes" doc:"By default, those that the MCP server asks for."`

	// address is the MCP server's.
	address *url.URL
}

// Resolve checks the configuration for the MCP server at address, and reads its path from the folder base.
func (c Config) Resolve(address *url.URL, base string) (*Config, error) {
	c.address, c.ClientID, c.ClientSecret = address, strings.TrimSpace(c.ClientID), strings.TrimSpace(c.ClientSecret)
	switch {
	case address.Scheme != "https" && !loopback.IsHost(address.Hostname()):
		return nil, errors.New("needs a url with https, except on loopback")
	case c.ClientSecret != "" && c.ClientID == "":
		return nil, errors.New("has a client_secret and no client_id")
	case c.TokenFile == "" && c.ClientSecret == "":
		return nil, errors.New(`needs token_file, for "worker login", or else client_id and client_secret`)
	}
	if c.TokenFile != "" && !filepath.IsAbs(c.TokenFile) {
		c.TokenFile = filepath.Join(base, c.TokenFile)
	}
	return &c, nil
}

func (c *Config) client() oauthdiscovery.Client {
	return oauthdiscovery.Client{ID: c.ClientID, Secret: c.ClientSecret}
}

func (c *Config) options() oauthdiscovery.Options {
	return oauthdiscovery.Options{Issuer: c.Issuer, Scopes: c.Scopes, ClientCredentials: c.TokenFile == ""}
}

// server names the MCP server in a token file.
func (c *Config) server() string {
	return c.address.Scheme + "://" + c.address.Host + strings.TrimSuffix(c.address.Path, "/")
}

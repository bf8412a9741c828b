package mcptool

import (
	"encoding/json"

	"callyard.dev/callyard/workers/internal/files"
	"callyard.dev/callyard/workers/internal/mcpoauth"
	"callyard.dev/callyard/workers/internal/secrets"
)

// serverSecrets hides the secrets of a server's configuration, and the worker's tokens as they change.
type serverSecrets struct {
	fixed secrets.Set
	// tokens is nil without oauth.
	tokens *mcpoauth.Tokens
}

func (c Config) secrets() (found serverSecrets) {
	found.fixed.AddProgram(c.Command, c.Env)
	found.fixed.AddURL(c.URL)
	for name, value := range c.Headers {
		found.fixed.AddParameter(name, value)
	}
	if c.OAuth != nil {
		found.tokens = c.OAuth.Tokens(found.fixed)
	}
	return found
}

func (s *serverSecrets) now() *secrets.Set {
	if s.tokens != nil {
		return s.tokens.Secrets()
	}
	return &s.fixed
}

func (s *serverSecrets) Hide(text string) string { return s.now().Hide(text) }

func (s *serverSecrets) Value(output string) json.RawMessage { return s.now().Value(output) }

func (s *serverSecrets) File(file files.File) files.File { return s.now().File(file) }

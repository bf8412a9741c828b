package toolfile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/workers/internal/mcpoauth"
)

type login struct {
	Config string `placeholder:"FILE" required:"" help:"The worker's file."`
	Server string `arg:"" optional:"" help:"The server's host, prefix or token_file, if the file has several to log in to."`
	// It reads no variable: Kubernetes sets CALLYARD_PORT for a service named callyard.
	Port uint16 `env:"-" placeholder:"PORT" help:"The port of the redirect URL, http://127.0.0.1:PORT/callback. Any free one by default."`
}

func (l *login) Run(ctx context.Context) error {
	oauth, err := l.chosen()
	if err != nil {
		return err
	}
	return oauth.Login(ctx, int(l.Port), os.Stdin, os.Stdout)
}

func (l *login) chosen() (*mcpoauth.Config, error) {
	var f file
	source, err := configfile.Load(l.Config, &f)
	if err != nil {
		return nil, err
	}
	var all []string
	var matches []*mcpoauth.Config
	for i, server := range f.MCP {
		if server.OAuth == nil || server.OAuth.TokenFile == "" {
			continue
		}
		config, err := server.Resolve(filepath.Dir(l.Config))
		if err != nil {
			source.Faultf(configfile.Path{"mcp", i}, "%v", err)
			return nil, source.Err()
		}
		all = append(all, fmt.Sprintf("%s (%s)", config, server.OAuth.TokenFile))
		if slices.Contains([]string{"", config.String(), config.URL, server.Prefix, server.OAuth.TokenFile}, l.Server) {
			matches = append(matches, config.OAuth)
		}
	}
	switch {
	case source.Err() != nil:
		return nil, source.Err()
	case all == nil:
		return nil, errors.New(`no entry under mcp has a token_file; add "oauth: {token_file: NAME.json}" to the server's`)
	case len(matches) != 1:
		return nil, fmt.Errorf("name one server by its host or its token_file: %s", strings.Join(all, ", "))
	}
	return matches[0], nil
}

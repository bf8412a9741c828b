package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

type connectionsCommand struct {
	List     connectionsList     `cmd:"" default:"withargs" help:"List the accounts that users have connected."`
	Link     connectionsLink     `cmd:"" help:"Print a link at which a user connects an account."`
	Complete connectionsComplete `cmd:"" help:"Vouch for the user who has come to a connection's return_url."`
	Store    connectionsStore    `cmd:"" help:"Store a user's tokens, which are read from the standard input."`
	Revoke   connectionsRevoke   `cmd:"" help:"Remove a user's tokens."`
	Keys     connectionsKeys     `cmd:"" help:"Show which keys the stored tokens still need."`
}

type connectionsList struct {
	User  string `env:"-" help:"Only this end user's."`
	Name  string `env:"-" help:"Only those of this connection."`
	Limit int    `env:"-" default:"1000" help:"At most this many rows; 0 for all."`

	tenantFlag `embed:""`
}

func (l *connectionsList) Run(ctx context.Context, g *globals) error {
	connections := g.client().Connections(ctx, client.ConnectionFilter{User: l.User, Name: l.Name})
	tenantOf := func(c api.Connection) string { return c.Tenant }
	return printWithTenants(g, connections, l.Limit, "USER\tCONNECTION\tSTATUS\tCONNECTED\tFAULT", tenantOf, func(c api.Connection) []any {
		return []any{c.User, c.Name, c.Status, localTime(c.ConnectedAt), cmp.Or(c.Fault, "-")}
	})
}

// account is what a command about one user's connection has.
type account struct {
	User       string `arg:"" help:"The end user."`
	Connection string `arg:"" help:"The connection's name in the orchestrator's file."`
}

type connectionsLink struct {
	account    `embed:""`
	tenantFlag `embed:""`
}

func (l *connectionsLink) Run(ctx context.Context, g *globals) error {
	link, err := g.client().ConnectionLink(ctx, l.User, l.Connection)
	if err != nil || g.JSON {
		return printFetched(link, err)
	}
	say(os.Stdout, "%s", link.Link)
	return nil
}

type connectionsComplete struct {
	User string `arg:"" help:"The end user who is at that browser."`
	Code string `arg:"" help:"The parameter code in the browser's address."`

	tenantFlag `embed:""`
}

func (c *connectionsComplete) Run(ctx context.Context, g *globals) error {
	connected, err := g.client().CompleteConsent(ctx, api.Consent{Code: c.Code, User: c.User})
	return printConnected(g, connected, err)
}

func printConnected(g *globals, connected api.Connection, err error) error {
	if err != nil || g.JSON {
		return printFetched(connected, err)
	}
	say(os.Stdout, "%s has connected %s", text.Line(connected.User), connected.Name)
	return nil
}

// connectionsStore takes no token as an argument, where the shell's history and other processes would have it.
type connectionsStore struct {
	account    `embed:""`
	tenantFlag `embed:""`
}

func (connectionsStore) Help() string {
	return "The input is an access token alone, or a provider's JSON with access_token, refresh_token and expires_in.\n\n" +
		"  callyard connections store ann google < tokens.json"
}

func (s *connectionsStore) Run(ctx context.Context, g *globals) error {
	tokens, err := readTokens(os.Stdin)
	if err != nil {
		return err
	}
	connected, err := g.client().StoreTokens(ctx, s.User, s.Connection, tokens)
	return printConnected(g, connected, err)
}

// readTokens quotes nothing of its input in an error.
func readTokens(from io.Reader) (tokens api.Tokens, _ error) {
	const most = 1 << 20
	input, err := io.ReadAll(io.LimitReader(from, most))
	switch input = bytes.TrimSpace(bytes.TrimPrefix(input, []byte("\uFEFF"))); {
	case err != nil:
		return tokens, err
	case len(input) == 0:
		return tokens, errors.New("the standard input is empty; it must have a token, or JSON with access_token")
	case input[0] != '{':
		return api.Tokens{AccessToken: string(input)}, nil
	case json.Unmarshal(input, &tokens) != nil:
		return tokens, errors.New("the standard input is not a JSON object with the strings access_token and refresh_token, and the whole number expires_in")
	}
	return tokens, nil
}

type connectionsRevoke struct {
	account    `embed:""`
	tenantFlag `embed:""`
}

func (r *connectionsRevoke) Run(ctx context.Context, g *globals) error {
	revoked, err := g.client().RevokeConnection(ctx, r.User, r.Connection)
	switch {
	case err != nil || g.JSON:
		return printFetched(revoked, err)
	case revoked.RevokedAtProvider:
		say(os.Stdout, "the tokens are removed, and void at the provider")
	case revoked.ProviderFault != "":
		say(os.Stdout, "the tokens are removed, but may still be valid at the provider: %s", revoked.ProviderFault)
	default:
		say(os.Stdout, "the tokens are removed; the provider has not been told")
	}
	return nil
}

type connectionsKeys struct{}

func (connectionsKeys) Run(ctx context.Context, g *globals) error {
	return printList(g, g.client().ConnectionKeys(ctx), 0, "POSITION\tKEY\tUSES\tSTATE", func(key api.ConnectionKey) []any {
		switch {
		case key.Position == 0:
			return []any{"-", key.ID, key.Uses, "missing from connection_keys"}
		case key.Position == 1:
			return []any{key.Position, key.ID, key.Uses, "seals"}
		case key.Uses > 0:
			return []any{key.Position, key.ID, key.Uses, "still needed"}
		}
		return []any{key.Position, key.ID, key.Uses, "may go"}
	})
}

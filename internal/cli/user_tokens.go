package cli

import (
	"context"
	"os"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

type userTokensCommand struct {
	List   userTokensList   `cmd:"" default:"withargs" help:"List who has minted a token for whom, newest first (default)."`
	Revoke userTokensRevoke `cmd:"" help:"End one token now."`
}

// userTokensList reads no variables: CALLYARD_USER is set for other reasons.
type userTokensList struct {
	User  string `env:"-" help:"Only this end user's."`
	Limit int    `env:"-" default:"50" help:"At most so many, or all with 0 (${default})."`

	tenantFlag `embed:""`
}

func (u *userTokensList) Run(ctx context.Context, g *globals) error {
	return printList(g, g.client().UserTokens(ctx, u.User), u.Limit, "ID\tUSER\tAGENT\tTENANT\tMINTED BY\tMINTED\tSTATUS", func(token api.MintedToken) []any {
		status := string(token.Status)
		if token.Status == api.KeyRevoked {
			status += " by " + token.RevokedBy
		}
		return []any{token.ID, token.User, token.Agent, token.Tenant, token.MintedBy, token.MintedAt.Local().Format(time.DateTime), status}
	})
}

type userTokensRevoke struct {
	ID string `arg:"" help:"The token's id."`
}

func (u *userTokensRevoke) Run(ctx context.Context, g *globals) error {
	token, err := g.client().RevokeUserToken(ctx, u.ID)
	if err != nil || g.JSON {
		return printFetched(token, err)
	}
	say(os.Stdout, "%s of %s is %s", token.ID, text.Line(token.User), token.Status)
	return nil
}

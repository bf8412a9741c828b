package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

type userTokenCommand struct {
	User    string        `arg:"" help:"The end user."`
	Agent   string        `required:"" placeholder:"NAME" help:"The agent that they may chat with."`
	Context string        `placeholder:"JSON" help:"An object of facts that the backend vouches for."`
	Expires time.Duration `env:"-" default:"15m" placeholder:"DURATION" help:"For how long it works, up to 1h (${default})."`

	tenantFlag `embed:""`
}

func (userTokenCommand) Help() string {
	return "The token is sent like a key. It reaches this user's chats with the agent, and nothing else.\n\n" +
		`  callyard user-token customer-17 --agent support --context '{"customer_id": 17}'`
}

func (u *userTokenCommand) Run(ctx context.Context, g *globals) error {
	facts, err := jsonFlag("--context", u.Context)
	if err != nil {
		return err
	}
	if u.Expires < time.Second || u.Expires > time.Hour {
		return fmt.Errorf("--expires must be between 1s and 1h, and is %s", u.Expires)
	}
	token, err := g.client().CreateUserToken(ctx, api.NewUserToken{User: u.User, Agent: u.Agent, Context: facts, ExpiresIn: int(u.Expires.Seconds())})
	if err != nil || g.JSON {
		return printFetched(token, err)
	}
	say(os.Stderr, "minted %s for %s, until %s:", token.ID, text.Line(u.User), token.ExpiresAt.Local().Format(time.DateTime))
	say(os.Stdout, "%s", token.Token)
	return nil
}

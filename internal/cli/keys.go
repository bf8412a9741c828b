package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

type keysCommand struct {
	List   keysList   `cmd:"" default:"1" help:"List the API keys, without their secrets (default)."`
	Create keysCreate `cmd:"" help:"Create a key, and print its secret."`
	Expire keysExpire `cmd:"" help:"Set when a key stops working."`
	Revoke keysRevoke `cmd:"" help:"End a key now."`
}

type keysList struct{}

func (keysList) Run(ctx context.Context, g *globals) error {
	return printList(g, g.client().Keys(ctx), 0, "ID\tNAME\tTENANT\tROLES\tONLY\tSTATUS\tEXPIRES", func(key api.Key) []any {
		var only []string
		if key.Agents != nil || key.Tools != nil {
			only = []string{"agents=" + strings.Join(key.Agents, ","), "tools=" + strings.Join(key.Tools, ",")}
		}
		return []any{cmp.Or(key.ID, "(file)"), key.Name, key.Tenant, strings.Join(key.Roles, ","), strings.Join(only, " "), key.Status, expiryOf(key)}
	})
}

func expiryOf(key api.Key) string {
	if key.ExpiresAt.IsZero() {
		return "never"
	}
	return key.ExpiresAt.Local().Format(time.DateTime)
}

// keysCreate reads no variables: CALLYARD_AGENT and the like are set for other reasons.
type keysCreate struct {
	Name    string     `arg:"" help:"Whom the key stands for."`
	Role    []string   `env:"-" required:"" placeholder:"ROLE" help:"Its roles."`
	Tenant  string     `env:"-" placeholder:"NAME" help:"Confine it to this tenant."`
	Agent   []string   `env:"-" placeholder:"NAME" help:"Only these agents: names or globs."`
	Tool    []string   `env:"-" placeholder:"NAME" help:"Only these tools, for calls with no model."`
	Expires expiryFlag `env:"-" placeholder:"TIME" help:"When it stops working: 2027-03-01, 2027-03-01T09:00:00Z, or 720h for that long from now."`
}

func (keysCreate) Help() string {
	return "The secret is printed once, and is stored nowhere. To rotate a key, create a second with the same name, and then revoke the first.\n\n" +
		"  callyard keys create shop-backend --role submitter --agent support\n" +
		"  callyard keys create dana --role approver,finance --expires 720h"
}

func (k *keysCreate) Run(ctx context.Context, g *globals) error {
	key, err := g.client().CreateKey(ctx, api.NewKey{Name: k.Name, Roles: k.Role, Tenant: k.Tenant, Agents: k.Agent, Tools: k.Tool, ExpiresAt: k.Expires.at})
	if err != nil || g.JSON {
		return printFetched(key, err)
	}
	say(os.Stderr, "created %s for %s. Its secret is shown only now:", key.ID, text.Line(key.Name))
	say(os.Stdout, "%s", key.Secret)
	return nil
}

// expiryFlag is a [timeFlag] that counts forwards. The zero time is never.
type expiryFlag struct{ at time.Time }

func (f *expiryFlag) UnmarshalText(written []byte) error {
	var fixed timeFlag
	if after, err := time.ParseDuration(string(written)); err == nil {
		fixed.at = time.Now().Add(after)
	} else if string(written) != "never" && fixed.UnmarshalText(written) != nil {
		return fmt.Errorf("%q is not a time such as 2027-03-01, 2027-03-01T09:00:00Z, 720h or never", written)
	}
	f.at = fixed.at
	return nil
}

type keysExpire struct {
	ID   string     `arg:"" help:"The key's id."`
	Time expiryFlag `arg:"" help:"2027-03-01, 2027-03-01T09:00:00Z, 24h for that long from now, or never."`
}

func (k *keysExpire) Run(ctx context.Context, g *globals) error {
	key, err := g.client().ExpireKey(ctx, k.ID, k.Time.at)
	if err != nil || g.JSON {
		return printFetched(key, err)
	}
	say(os.Stdout, "%s of %s expires %s", key.ID, text.Line(key.Name), expiryOf(key))
	return nil
}

type keysRevoke struct {
	ID string `arg:"" help:"The key's id."`
}

func (k *keysRevoke) Run(ctx context.Context, g *globals) error {
	key, err := g.client().RevokeKey(ctx, k.ID)
	if err != nil || g.JSON {
		return printFetched(key, err)
	}
	say(os.Stdout, "revoked %s of %s", key.ID, text.Line(key.Name))
	return nil
}

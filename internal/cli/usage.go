package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
)

// usageCommand reads no variables: CALLYARD_USER and CALLYARD_AGENT are set for other reasons, and would silently shrink a bill.
type usageCommand struct {
	By    string  `env:"-" default:"agent" enum:"agent,model,user,tenant,day" help:"A row for each agent, model, user, tenant or day."`
	Since dayFlag `env:"-" placeholder:"DAY" help:"The first day that counts, in UTC: 2027-01-31, or 24h for the day of that long ago."`
	Until dayFlag `env:"-" placeholder:"DAY" help:"The last day that counts."`
	Agent string  `env:"-" help:"Only this agent's tasks."`
	User  string  `env:"-" help:"Only this end user's tasks."`

	tenantFlag `embed:""`
}

func (usageCommand) Help() string {
	return "  callyard usage\n  callyard usage --by user --since 2027-01-01"
}

// dayFlag is a day of UTC, since usage is added up by those.
type dayFlag struct{ day string }

func (f *dayFlag) UnmarshalText(text []byte) error {
	day, err := time.Parse(time.DateOnly, string(text))
	if ago, notAgo := time.ParseDuration(string(text)); notAgo == nil {
		day = time.Now().Add(-ago)
	} else if err != nil {
		return fmt.Errorf("%q is not a day such as 2027-01-31, or a time ago such as 24h", text)
	}
	f.day = day.UTC().Format(time.DateOnly)
	return nil
}

func (u *usageCommand) Run(ctx context.Context, g *globals) error {
	totals := g.client().Usage(ctx, client.UsageFilter{By: u.By, Since: u.Since.day, Until: u.Until.day, Agent: u.Agent, User: u.User})
	heading, tenantOf := strings.ToUpper(u.By)+"\tREPLIES\tTOKENS IN\tCACHED\tTOKENS OUT\tCOST", func(total api.UsageTotal) string { return total.Tenant }
	return printWithTenants(g, totals, 0, heading, tenantOf, func(total api.UsageTotal) []any {
		if total.Forgotten {
			total.Key = "(forgotten)"
		}
		return []any{cmp.Or(total.Key, "-"), total.Replies, total.InputTokens, total.CachedInputTokens, total.OutputTokens, cmp.Or(describeCost(total.Usage), "-")}
	})
}

// describeUsage leaves out the cost where no model had a price.
func describeUsage(used api.Usage) string {
	described := fmt.Sprintf("%d tokens in", used.InputTokens)
	if used.CachedInputTokens > 0 {
		described += fmt.Sprintf(" (%d cached)", used.CachedInputTokens)
	}
	described += fmt.Sprintf(", %d out", used.OutputTokens)
	if used.Cost != "" {
		described += ", cost " + describeCost(used)
	}
	return described
}

func describeCost(used api.Usage) string {
	if used.Cost != "" && used.UnpricedTokens > 0 {
		return fmt.Sprintf("%s, and %s with no price", used.Cost, count(used.UnpricedTokens, "token"))
	}
	return string(used.Cost)
}

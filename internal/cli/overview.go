package cli

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
)

type overviewCommand struct {
	Period string `env:"-" default:"day" enum:"day,week,month" help:"day for 24 hours, week for 7 days, or month for 30."`
	By     string `env:"-" default:"agent" enum:"agent,time" help:"A row for each agent, or for each hour or day of UTC."`
	Agent  string `env:"-" help:"Only this agent's tasks."`

	tenantFlag `embed:""`
}

func (overviewCommand) Help() string {
	return "  callyard overview\n  callyard overview --period week --by time --agent support"
}

type overviewRow struct {
	name string
	api.Activity
}

func (o *overviewCommand) Run(ctx context.Context, g *globals) error {
	overview, err := g.client().Overview(ctx, client.OverviewFilter{Period: o.Period, Agent: o.Agent})
	if g.JSON || err != nil {
		return printFetched(overview, err)
	}
	if since := overview.CountedSince; !since.IsZero() {
		say(os.Stderr, "Counting began at %s. What happened before is left out.", since.Format(time.RFC3339))
	}
	if until := overview.CountedUntil; !until.IsZero() {
		say(os.Stderr, "What has happened since %s is still being counted.", until.Format(time.RFC3339))
	}
	heading := strings.ToUpper(o.By) + "\tSTARTED\tCOMPLETED\tFAILED\tCANCELLED\tWAITS\tERRORS\tMEDIAN APPROVAL\tTOKENS\tCOST"
	return printTable(g, o.rows(overview), heading, func(r overviewRow) []any {
		median := "-"
		if r.Decided > 0 {
			median = time.Duration(r.MedianSeconds * float64(time.Second)).Round(time.Second).String()
		}
		return []any{
			r.name, r.Started, r.Completed, r.Failed, r.Cancelled, r.Approvals + r.OtherRequests + r.Holds, r.FailedAttempts + r.ModelErrors + r.InvalidCalls,
			median, r.Usage.InputTokens + r.Usage.OutputTokens, cmp.Or(describeCost(r.Usage), "-"),
		}
	})
}

func (o *overviewCommand) rows(overview api.Overview) (rows []overviewRow) {
	if o.By == "agent" {
		for _, of := range overview.Agents {
			rows = append(rows, overviewRow{cmp.Or(of.Agent, "-"), of.Total})
		}
	} else {
		for i, begins := range overview.Steps {
			rows = append(rows, overviewRow{begins.Format(time.RFC3339), overview.All.Steps[i]})
		}
	}
	return append(rows, overviewRow{"(all)", overview.All.Total})
}

package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/usage"
	"callyard.dev/callyard/orchestration/internal/access"
)

func (c *console) overviewRoutes() routes {
	return routes{"GET /overview": c.needs(access.ReadOverview, c.actingForTenant(c.overviewPage))}
}

// actingForTenant confines a page to the tenant that its address names. The frame still shows the viewer's own.
func (c *console) actingForTenant(next handler) handler {
	return func(r *pageRequest) error {
		by, err := r.viewer.ActingFor(r.namedTenant())
		if err != nil {
			return err
		}
		r.Request = r.WithContext(by.Scope(r.Context()))
		return next(r)
	}
}

func (r *pageRequest) namedTenant() string { return strings.TrimSpace(r.query("tenant")) }

type overviewPage struct {
	api.Overview
	Agent, Tenant string
	ByAgent       bool
	// Choices are the agents that the filter offers.
	Choices []string
	Charts  []chart
	Rows    []overviewRow
}

func (c *console) overviewPage(r *pageRequest) (err error) {
	p := overviewPage{Agent: r.query("agent"), Tenant: r.namedTenant(), ByAgent: r.query("split") == "agent"}
	if p.Overview, err = c.Query.Overview(r.Context(), cmp.Or(r.query("period"), "day"), p.Agent); err != nil {
		return err
	}
	agents, err := c.Query.Agents(r.Context())
	if err != nil {
		return err
	}
	p.Choices = []string{"", p.Agent}
	for _, agent := range agents.Items {
		p.Choices = append(p.Choices, agent.Name)
	}
	p.Choices = slices.Compact(slices.Sorted(slices.Values(p.Choices)))[1:]
	for _, of := range p.Agents {
		p.Rows = append(p.Rows, overviewRow{of})
	}
	slices.SortStableFunc(p.Rows, func(a, b overviewRow) int { return cmp.Compare(b.Total.Started, a.Total.Started) })
	p.Charts = chartsOf(p.Overview, p.ByAgent)
	return r.render("overview", "Overview", p)
}

// Headline has the numbers of all agents that are shown.
func (p overviewPage) Headline() overviewRow {
	return overviewRow{api.AgentSeries{Agent: p.Agent, Series: p.All}}
}

// With is this page's address with one parameter changed.
func (p overviewPage) With(name, value string) string {
	query := url.Values{"period": {p.Period}, "agent": {p.Agent}, "tenant": {p.Tenant}}
	if p.ByAgent {
		query.Set("split", "agent")
	}
	query.Set(name, value)
	return addressWith("/overview", query)
}

// Tasks is the address of the list behind a number. A task that waits may be older than the period.
func (p overviewPage) Tasks(agent, status string) string {
	query := url.Values{"status": {status}, "agent": {agent}, "tenant": {p.Tenant}}
	if status != string(api.Waiting) {
		query.Set("from", p.Steps[0].Format(time.DateOnly))
	}
	return addressWith("/tasks", query)
}

// Approved is the address of the period's tasks that have had a request approved.
func (p overviewPage) Approved() string { return p.Tasks(p.Agent, "") + "&decision=approved" }

// addressWith leaves out the parameters that are empty.
func addressWith(path string, query url.Values) string {
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

type overviewRow struct{ api.AgentSeries }

func (r overviewRow) Errors() int64 { return errorsOf(r.Total) }
func (r overviewRow) Tokens() int64 { return r.Total.Usage.InputTokens + r.Total.Usage.OutputTokens }

func (r overviewRow) Median() string {
	if r.Total.Decided == 0 {
		return "–"
	}
	return writeSeconds(r.Total.MedianSeconds)
}

func (r overviewRow) Cost() string {
	if r.Total.Usage.Cost == "" {
		return "–"
	}
	return writeCost(costOf(r.Total))
}

func errorsOf(a api.Activity) int64 { return a.FailedAttempts + a.ModelErrors + a.InvalidCalls }
func costOf(a api.Activity) float64 { return usage.Amount(a.Usage.Cost).InexactFloat64() }

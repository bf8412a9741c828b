package console

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

const (
	// maxCancelled is how many tasks one page lists, and so cancels.
	maxCancelled = 1000
	// listingTime is how long the search for them goes on.
	listingTime = 5 * time.Second
)

type cancelManyPage struct {
	Which    api.CancelTasks
	Known    knownNames
	Searched bool
	Tasks    []api.CancelledTask
	// More says that older tasks may match too.
	More bool
	// Of is how many the page before has listed, and Cancelled how many of those still had something to stop.
	Cancelled, Of int64
}

func (p cancelManyPage) Count() int64 { return int64(len(p.Tasks)) }

func (c *console) cancelManyPage(r *pageRequest) (err error) {
	p := cancelManyPage{Which: api.CancelTasks{Agent: r.query("agent"), User: r.query("user"), Tool: strings.TrimSpace(r.query("tool")), Tenant: r.namedTenant()}}
	p.Cancelled, _ = strconv.ParseInt(r.query("cancelled"), 10, 64)
	p.Of, _ = strconv.ParseInt(r.query("of"), 10, 64)
	if p.Known, err = c.knownNames(r); err != nil {
		return err
	}
	p.Searched, p.Which.DryRun = p.Which != api.CancelTasks{}, true
	p.More = p.Searched
	for began := time.Now(); p.More && len(p.Tasks) <= maxCancelled && time.Since(began) < listingTime; {
		found, err := c.Tasks.CancelMany(r.Context(), r.viewer.Principal, p.Which)
		if err != nil {
			return err
		}
		p.Tasks, p.Which.Cursor, p.More = append(p.Tasks, found.Items...), found.Next, found.Next != ""
	}
	if len(p.Tasks) > maxCancelled {
		p.Tasks, p.More = p.Tasks[:maxCancelled], true
	}
	return r.render("cancelmany", "Cancel many", p)
}

// cancelMany goes by the ids that the page has listed, so a task that has come since is left alone.
func (c *console) cancelMany(r *pageRequest) error {
	ids := strings.Fields(r.field("tasks"))
	if len(ids) == 0 || len(ids) > maxCancelled {
		return contracts.Errorf(contracts.Invalid, "name 1 to %d tasks", maxCancelled)
	}
	cancelled, err := c.Tasks.CancelListed(r.Context(), r.viewer.Principal, ids, r.field("tool"))
	if err != nil {
		return err
	}
	next := url.Values{"cancelled": {strconv.Itoa(len(cancelled))}, "of": {strconv.Itoa(len(ids))}}
	for _, name := range []string{"agent", "user", "tool", "tenant"} {
		next.Set(name, r.field(name))
	}
	return r.redirect(addressWith("/controls/cancel", next))
}

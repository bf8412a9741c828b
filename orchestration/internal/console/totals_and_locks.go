package console

import (
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/query"
)

func (c *console) totalList(r *pageRequest) error {
	filter := query.TotalFilter{Name: r.query("name"), Key: r.query("key")}
	list, err := c.Query.Totals(r.Context(), filter, query.Page{Cursor: r.query("cursor"), Limit: pageSize})
	if err != nil {
		return err
	}
	inForce, err := c.Query.InForce(r.Context())
	if err != nil {
		return err
	}
	return r.render("totals", "Totals", struct {
		Totals       []api.Total
		Filter       query.TotalFilter
		Names        []string
		Tenant, Next string
		ShowsTenants bool
	}{
		list.Items, filter, inForce.Names(definition.KindTotal), r.namedTenant(), r.withQuery("cursor", list.Next),
		r.viewer.Tenant == "" && slices.ContainsFunc(list.Items, func(t api.Total) bool { return t.Tenant != "" }),
	})
}

type lockRow struct{ api.Lock }

// Others is how many wait behind those that are listed.
func (l lockRow) Others() int64 { return int64(l.Waiting - len(l.Next)) }

func (c *console) lockList(r *pageRequest) error {
	awaited := r.query("awaited") != ""
	list, err := c.Query.Locks(r.Context(), awaited, query.Page{Cursor: r.query("cursor"), Limit: pageSize})
	if err != nil {
		return err
	}
	rows := make([]lockRow, len(list.Items))
	for i, lock := range list.Items {
		rows[i] = lockRow{lock}
	}
	return r.render("locks", "Locks", struct {
		Locks        []lockRow
		Awaited      bool
		Tenant, Next string
	}{rows, awaited, r.namedTenant(), r.withQuery("cursor", list.Next)})
}

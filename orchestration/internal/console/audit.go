package console

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

// exportedAtOnce bounds what an export holds in memory.
const exportedAtOnce = 200

func (c *console) auditRoutes() routes {
	return routes{
		"GET /audit":         c.needs(access.Audit, c.auditPage),
		"GET /audit/export":  c.needs(access.Audit, c.exportAudit),
		"GET /audit/verify":  c.needs(access.Audit, verifyPage),
		"POST /audit/verify": c.needs(access.Audit, c.verifySome),
	}
}

// auditSearch is the filter as the address has it.
type auditSearch struct {
	query.AuditFilter
	Tenant string
}

// actFor confines the rest of the request to the tenant that it names, if it names one.
func (r *pageRequest) actFor(tenant string) (access.Principal, error) {
	by, err := r.viewer.ActingFor(tenant)
	if err == nil {
		r.Request = r.WithContext(by.Scope(r.Context()))
	}
	return by, err
}

func (r *pageRequest) auditSearch() (search auditSearch, err error) {
	trimmed := func(name string) string { return strings.TrimSpace(r.query(name)) }
	search.Task, search.Tool, search.Agent, search.Person, search.Tenant = trimmed("task"), trimmed("tool"), trimmed("agent"), trimmed("person"), trimmed("tenant")
	if search.Since, err = timeInUTC("since", trimmed("since")); err != nil {
		return search, err
	}
	if search.Until, err = timeInUTC("until", trimmed("until")); err != nil {
		return search, err
	}
	_, err = r.actFor(search.Tenant)
	return search, err
}

// timeInUTC reads what a browser's field sends, and also what the API takes.
func timeInUTC(name, written string) (time.Time, error) {
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, written); err == nil || written == "" {
			return at.UTC(), nil
		}
	}
	return time.Time{}, contracts.Errorf(contracts.Invalid, "%s is a time such as 2026-03-01T09:00, and not %q", name, text.Clip(written, 100))
}

func (c *console) auditPage(r *pageRequest) error {
	search, err := r.auditSearch()
	if err != nil {
		return err
	}
	// One run of a suite would bury all else. Whoever names a task means that one, whatever it is.
	search.NewestFirst, search.WithoutEvaluations = r.query("order") != "oldest", r.query("evaluations") != "too" && search.Task == ""
	list, err := c.Query.Audit(r.Context(), search.AuditFilter, query.Page{Cursor: r.query("cursor"), Limit: pageSize})
	if err != nil {
		return err
	}
	lines := make([]auditLine, len(list.Items))
	for i, entry := range list.Items {
		lines[i] = auditLineOf(entry)
	}
	filter := r.URL.Query()
	filter.Del("cursor")
	filter.Del("order")
	if filter.Del("evaluations"); search.WithoutEvaluations {
		filter.Set("evaluations", "none")
	}
	return r.render("audit", "Audit", struct {
		Search       auditSearch
		Lines        []auditLine
		Next, Export string
		Filtered     bool
	}{
		search, lines, r.withQuery("cursor", list.Next), (&url.URL{Path: "/audit/export", RawQuery: filter.Encode()}).String(),
		search != auditSearch{AuditFilter: query.AuditFilter{NewestFirst: search.NewestFirst, WithoutEvaluations: search.WithoutEvaluations}},
	})
}

// exportAudit writes the same lines as `callyard audit`.
func (c *console) exportAudit(r *pageRequest) error {
	search, err := r.auditSearch()
	if err != nil {
		return err
	}
	search.WithoutEvaluations = r.query("evaluations") == "none"
	list, err := c.Query.Audit(r.Context(), search.AuditFilter, query.Page{Limit: exportedAtOnce})
	if err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "application/jsonl")
	r.w.Header().Set("Content-Disposition", `attachment; filename="audit.jsonl"`)
	r.w.Header().Set("X-Content-Type-Options", "nosniff")
	for err == nil {
		for _, entry := range list.Items {
			_, failed := fmt.Fprintln(r.w, text.Block(string(jsonx.Must(entry))))
			err = cmp.Or(err, failed)
		}
		if err = cmp.Or(err, http.NewResponseController(r.w).Flush()); err == nil && list.Next == "" {
			return nil
		}
		if err == nil {
			_, err = c.identify(r.Request) // an export ends with its sign-in
		}
		if err == nil {
			list, err = c.Query.Audit(r.Context(), search.AuditFilter, query.Page{Cursor: list.Next, Limit: exportedAtOnce})
		}
	}
	slog.WarnContext(r.Context(), "an export of the audit trail was broken off", "error", err)
	panic(http.ErrAbortHandler) // the browser must report a failed download, and not keep a part as if it were all
}

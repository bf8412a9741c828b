package record

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
)

// saveRequest stores a request, or its votes and status.
func (tx *Tx) saveRequest(request api.Request) {
	role := searchColumn(request.Role)
	if request.Escalation.Reached {
		role = "" // the column only narrows the search for someone's requests
	}
	tx.queue(statement{`INSERT INTO requests (id, task, kind, status, played, role, doc, tenant, tool, agent) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (id) DO UPDATE SET status = excluded.status, role = excluded.role, doc = excluded.doc`,
		[]any{request.ID, request.Task, string(request.Kind), string(request.Status), request.Played, role, encode(request), tx.Task.Tenant,
			searchColumn(request.Tool), searchColumn(request.Agent)}})
}

func searchColumn(name string) string {
	if !Storable(name) {
		return ""
	}
	return name
}

// Request returns one request.
func (r Reader) Request(ctx context.Context, id string) (api.Request, error) {
	return one(ctx, r, "request", docColumn[api.Request], "SELECT doc FROM requests WHERE id = $1", id)
}

// awaitedBy returns the requests that calls wait for, oldest first. It goes by id, so that outside a transaction too each call finds its own.
func (r Reader) awaitedBy(ctx context.Context, calls []call.Call) (requests []api.Request, err error) {
	var ids []string
	for _, c := range calls {
		if c.Request != "" {
			ids = append(ids, c.Request)
		}
	}
	inChunks(ids, nil, func(places string, args []any) {
		found, failed := all(ctx, r, docColumn[api.Request], "SELECT doc FROM requests WHERE id IN ("+places+")", args...)
		requests, err = append(requests, found...), cmp.Or(err, failed)
	})
	slices.SortFunc(requests, func(a, b api.Request) int { return strings.Compare(a.ID, b.ID) })
	return requests, err
}

// RequestsOf returns all of a task's requests, oldest first.
func (r Reader) RequestsOf(ctx context.Context, task string) ([]api.Request, error) {
	return all(ctx, r, docColumn[api.Request], "SELECT doc FROM requests WHERE task = $1 ORDER BY id", task)
}

// RequestFilter selects requests. An empty field selects all, but played requests are listed only by their task.
type RequestFilter struct {
	Status, Kind, Task string
	Tool, Agent        string
	Submitters         []string
}

// after selects those that follow a cursor.
func (by RequestFilter) after(ctx context.Context, cursor string) (f filter) {
	f.add("status =", by.Status)
	f.add("kind =", by.Kind)
	f.add("task =", by.Task)
	f.add("tool =", by.Tool)
	f.add("agent =", by.Agent)
	if len(by.Submitters) > 0 {
		f.terms = append(f.terms, "EXISTS (SELECT 1 FROM tasks WHERE tasks.id = requests.task AND submitter IN ("+f.list(by.Submitters)+"))")
	}
	f.add("id >", cursor)
	if by.Task == "" {
		f.require("NOT played")
		f.useTenantIndex(ctx, "requests")
	}
	return f
}

// Requests lists requests, oldest first.
func (r Reader) Requests(ctx context.Context, by RequestFilter, page Page) (api.List[api.Request], error) {
	f := by.after(ctx, page.Cursor)
	requests, err := filtered(ctx, r, docColumn[api.Request], "SELECT doc FROM requests"+f.clause("id", page), f)
	return paged(requests, page, func(r api.Request) string { return r.ID }), err
}

// CountRequests counts those between two cursors, up to a limit. An empty cursor sets no bound.
func (r Reader) CountRequests(ctx context.Context, by RequestFilter, after, through string, limit int) (int, error) {
	f := by.after(ctx, after)
	f.add("id <=", through)
	counts, err := filtered(ctx, r, column[int], "SELECT count(*) FROM (SELECT 1 FROM requests"+f.clause("id", Page{Limit: limit - 1})+") AS some_of_them", f)
	if len(counts) == 0 {
		return 0, err
	}
	return counts[0], err
}

// Candidate is a request, with the names that say who may decide it.
type Candidate struct {
	api.Request
	Submitter, User string
}

// Candidates is Requests for the open ones that have one of the kinds, and need one of the roles or none. With no roles it has all.
// It may also hold some that need another role.
func (r Reader) Candidates(ctx context.Context, by RequestFilter, kinds, roles []string, page Page) (api.List[Candidate], error) {
	// An index has the requests of one kind and role in order, so each pair is read apart, unless there are too many.
	const mostRoles = 20
	groups := [][]string{nil}
	if len(roles) > 0 {
		columns := []string{""}
		for _, role := range roles {
			columns = append(columns, searchColumn(role))
		}
		if groups = [][]string{columns}; len(roles) <= mostRoles {
			groups = slices.Collect(slices.Chunk(columns, 1))
		}
	}
	f := by.after(ctx, page.Cursor)
	common := slices.Clip(append(f.terms, "status = 'open'")) // spelled as in the index
	var parts []string
	for _, kind := range kinds {
		for _, group := range groups {
			f.terms = common
			f.add("kind =", kind)
			f.addOneOf("role", group)
			parts = append(parts, fmt.Sprintf("SELECT id FROM (SELECT id FROM requests%s) AS part%d", f.clause("id", page), len(parts)))
		}
	}
	if len(parts) == 0 {
		return api.List[Candidate]{}, nil
	}
	found, err := filtered(ctx, r, func(c *Candidate) []any { return []any{doc{&c.Request}, &c.Submitter, &c.User} },
		fmt.Sprintf(`SELECT requests.doc, submitter, end_user FROM (%s ORDER BY id LIMIT %d) AS found
		JOIN requests ON requests.id = found.id JOIN tasks ON tasks.id = task ORDER BY found.id`, strings.Join(parts, " UNION "), page.Limit+1), f)
	return paged(found, page, func(c Candidate) string { return c.ID }), err
}

package record

import (
	"context"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
)

// saveRequest stores a request, or its votes and status.
func (tx *Tx) saveRequest(request api.Request) {
	role := roleColumn(request.Role)
	if request.Escalation.Reached {
		role = "" // the column only narrows the search for someone's requests
	}
	tx.exec(`INSERT INTO requests (id, task, kind, status, played, role, doc) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET status = excluded.status, role = excluded.role, doc = excluded.doc`,
		request.ID, request.Task, string(request.Kind), string(request.Status), request.Played, role, encode(request))
}

func roleColumn(role string) string {
	if !Storable(role) {
		return ""
	}
	return role
}

// Request returns one request.
func (r Reader) Request(ctx context.Context, id string) (api.Request, error) {
	return one(ctx, r, "request", docColumn[api.Request], "SELECT doc FROM requests WHERE id = $1", id)
}

// requestsByID returns them oldest first.
func (r Reader) requestsByID(ctx context.Context, ids []string) (requests []api.Request, err error) {
	const idsPerQuery = 32
	for some := range slices.Chunk(ids, idsPerQuery) {
		places, args := placeholders(nil, some)
		found, err := all(ctx, r, docColumn[api.Request], "SELECT doc FROM requests WHERE id IN ("+places+")", args...)
		if err != nil {
			return nil, err
		}
		requests = append(requests, found...)
	}
	slices.SortFunc(requests, func(a, b api.Request) int { return strings.Compare(a.ID, b.ID) })
	return requests, nil
}

// RequestsOf returns all of a task's requests, oldest first.
func (r Reader) RequestsOf(ctx context.Context, task string) ([]api.Request, error) {
	return all(ctx, r, docColumn[api.Request], "SELECT doc FROM requests WHERE task = $1 ORDER BY id", task)
}

// RequestFilter selects requests. An empty field selects all, but played requests are listed only by their task.
type RequestFilter struct {
	Status, Kind, Task string
	Submitters         []string
}

// after selects those that follow a cursor.
func (by RequestFilter) after(cursor string) (f filter) {
	f.add("status =", by.Status)
	f.add("kind =", by.Kind)
	f.add("task =", by.Task)
	f.addOneOf("(SELECT submitter FROM tasks WHERE tasks.id = requests.task)", by.Submitters)
	f.add("id >", cursor)
	if by.Task == "" {
		f.require("NOT played")
	}
	return f
}

// Requests lists requests, oldest first.
func (r Reader) Requests(ctx context.Context, by RequestFilter, page Page) (api.List[api.Request], error) {
	f := by.after(page.Cursor)
	requests, err := all(ctx, r, docColumn[api.Request], "SELECT doc FROM requests"+f.clause("id", page), f.args...)
	return paged(requests, page, func(r api.Request) string { return r.ID }), err
}

// CountRequests counts those between two cursors. An empty one sets no bound.
func (r Reader) CountRequests(ctx context.Context, by RequestFilter, after, through string) (int, error) {
	f := by.after(after)
	f.add("id <=", through)
	counts, err := all(ctx, r, column[int], "SELECT count(*) FROM requests"+f.where(), f.args...)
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

// Candidates is Requests for those that have one of the kinds, and need one of the roles or none. With no roles it has all.
// It may also hold some that need another role.
func (r Reader) Candidates(ctx context.Context, by RequestFilter, kinds, roles []string, page Page) (api.List[Candidate], error) {
	f := by.after(page.Cursor)
	f.addOneOf("kind", kinds)
	if len(roles) > 0 {
		columns := []string{""}
		for _, role := range roles {
			columns = append(columns, roleColumn(role))
		}
		f.addOneOf("role", columns)
	}
	found, err := all(ctx, r, func(c *Candidate) []any { return []any{doc{&c.Request}, &c.Submitter, &c.User} },
		"SELECT found.doc, submitter, end_user FROM (SELECT id, task, doc FROM requests"+f.clause("id", page)+
			") found JOIN tasks ON tasks.id = found.task ORDER BY found.id", f.args...)
	return paged(found, page, func(c Candidate) string { return c.ID }), err
}

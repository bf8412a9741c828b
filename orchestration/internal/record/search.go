package record

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

const (
	// idsAtOnce and tasksAtOnce keep each statement of a search short. SQLite interrupts none.
	idsAtOnce, tasksAtOnce = 2048, 64
	// candidatesAtOnce replaces idsAtOnce where the index is asked, since each statement asks it anew.
	candidatesAtOnce = 16_384
	// fewRows is up to how many rows of a tool or a decision are fetched by their index, in place of looking at every task.
	fewRows = 10_000
)

// Search asks for what is inside tasks. An empty field selects all.
type Search struct {
	// Text has words that must all occur, and UserPart is a part of the user's name. Case does not count in either.
	Text, UserPart string
	// Decision is the status of a request. Beside Tool, that is a request about this tool.
	Tool, Decision string
}

// SearchTasks looks through the tasks that the filter leaves, newest first. When the time is up it returns what it has, with a cursor.
//
// What is common fills a page sooner than the index could list it. So that is asked only after a twentieth of the time.
func (r Reader) SearchTasks(ctx context.Context, among TaskFilter, by Search, page Page, within time.Duration) (list api.List[state.Task], _ error) {
	if by == (Search{}) {
		return r.Tasks(ctx, among, page)
	}
	began, userPart := time.Now(), fold(by.UserPart)
	words, err := wordsOf(by.Text)
	if err != nil {
		return list, err
	}
	candidates, err := r.narrowed(ctx, among.filter(), by)
	if err != nil {
		return list, err
	}
	list = api.List[state.Task]{Items: []state.Task{}, Next: page.Cursor}
	var ids []string // of the stretch that ends at next, and not looked at yet
	for next, stretch, askedIndex := "", idsAtOnce, false; ; {
		if !askedIndex && time.Since(began) >= within/20 {
			narrowed, err := r.narrowByIndex(ctx, &candidates, by)
			if err != nil {
				return list, err
			}
			if askedIndex = true; narrowed {
				ids, stretch = nil, candidatesAtOnce
			}
		}
		if len(ids) == 0 {
			if ids, next, err = r.idsOfUsers(ctx, candidates, userPart, Page{list.Next, stretch}); err != nil {
				return list, err
			}
		}
		some := ids[:min(len(ids), tasksAtOnce)]
		found, err := r.matching(ctx, some, by, words)
		if list.Items, list.Next, ids = append(list.Items, found...), next, ids[len(some):]; len(ids) > 0 {
			list.Next = some[len(some)-1]
		}
		if err = cmp.Or(err, ctx.Err()); err != nil || len(list.Items) > page.Limit {
			return paged(list.Items, page, func(t state.Task) string { return t.ID }), err
		}
		if list.Next == "" || time.Since(began) >= within {
			return list, nil
		}
	}
}

// narrowed confines a filter to the tasks that have a rare tool or decision. A common one soon fills a page anyway.
func (r Reader) narrowed(ctx context.Context, f filter, by Search) (filter, error) {
	type source struct{ from, value string }
	rarest, fewest := source{}, fewRows+1
	for _, rows := range []source{
		{"events WHERE at IS NOT NULL AND tool <> '' AND tool = %s", by.Tool},
		{"requests WHERE status = %s", by.Decision},
	} {
		if rows.value == "" {
			continue
		}
		found, err := r.countUpTo(ctx, fewRows+1, rows.from, rows.value)
		if err != nil {
			return f, err
		}
		if found < fewest {
			rarest, fewest = rows, found
		}
	}
	if fewest <= fewRows {
		f.require("id IN (SELECT task FROM "+rarest.from+")", rarest.value)
	}
	f.useTenantIndex(ctx, "tasks")
	return f, nil
}

// countUpTo counts the rows of all tenants, since an index has them all and so all count towards the work. The count is shown to nobody.
func (r Reader) countUpTo(ctx context.Context, limit int, from string, values ...any) (int, error) {
	var probe filter
	probe.require("SELECT count(*) FROM (SELECT 1 FROM "+from+" LIMIT %s) AS counted", append(values, limit)...)
	count, err := filtered(tenancy.All(ctx), r, column[int], probe.terms[0], probe)
	return cmp.Or(count...), err
}

// idsOfUsers reads a stretch of tasks after the cursor, and returns those whose user's name has the part.
func (r Reader) idsOfUsers(ctx context.Context, among filter, part string, page Page) (ids []string, next string, _ error) {
	f := filter{slices.Clone(among.terms), slices.Clone(among.args)}
	f.add("id <", page.Cursor)
	type row struct{ id, user string }
	rows, err := filtered(ctx, r, func(t *row) []any { return []any{&t.id, &t.user} }, "SELECT id, end_user FROM tasks"+f.clause("id DESC", page), f)
	stretch := paged(rows, page, func(t row) string { return t.id })
	for _, t := range stretch.Items {
		if part == "" || strings.Contains(fold(t.user), part) {
			ids = append(ids, t.id)
		}
	}
	return ids, stretch.Next, cmp.Or(err, ctx.Err())
}

// matching returns those of the tasks that have what is searched for, newest first.
func (r Reader) matching(ctx context.Context, ids []string, by Search, words words) (_ []state.Task, err error) {
	switch {
	case by.Decision != "":
		ids, err = r.withDecision(ctx, ids, by)
	case by.Tool != "":
		ids, err = ofTasks(ctx, r, column[string], "SELECT DISTINCT task FROM calls WHERE tool = $1 AND task IN (?)", ids, by.Tool)
	}
	if err == nil && len(words) > 0 {
		ids, err = r.withWords(ctx, ids, words)
	}
	if err != nil {
		return nil, err
	}
	tasks, err := ofTasks(ctx, r, taskFields, selectTask+" WHERE id IN (?) ORDER BY id DESC", ids)
	// The events of a long task are erased after its row.
	return slices.DeleteFunc(tasks, func(t state.Task) bool { return t.Erased }), err
}

func (r Reader) withDecision(ctx context.Context, ids []string, by Search) (found []string, _ error) {
	type request struct{ Task, Tool string }
	// With the bare column, SQLite would read all requests of that status.
	requests, err := ofTasks(ctx, r, docColumn[request], "SELECT doc FROM requests WHERE status || '' = $1 AND task IN (?)", ids, by.Decision)
	for _, decided := range requests {
		if (by.Tool == "" || decided.Tool == by.Tool) && !slices.Contains(found, decided.Task) {
			found = append(found, decided.Task)
		}
	}
	return found, err
}

// ofTasks is all for a query in which ? stands for a list of ids, after the other arguments. It runs once for every 64.
func ofTasks[T any](ctx context.Context, r Reader, fields func(*T) []any, query string, ids []string, before ...any) (items []T, err error) {
	inChunks(ids, before, func(places string, args []any) {
		found, failed := all(ctx, r, fields, strings.Replace(query, "?", places, 1), args...)
		items, err = append(items, found...), cmp.Or(err, failed)
	})
	return items, err
}

package record

import (
	"cmp"
	"context"
	"database/sql"
)

// entry collects the terms of one task.
type entry struct {
	terms terms
	// incomplete says that the task has too many, or an event that cannot be read.
	incomplete bool
}

// compact drops the terms that repeat.
func (e *entry) compact() {
	if e.terms = e.terms.distinct(); e.incomplete || len(e.terms) > maxTerms {
		e.terms, e.incomplete = terms{anySearch}, true
	}
}

// indexedEvent adds to its task's entry as it is scanned, so that one event is in memory at a time.
type indexedEvent struct {
	task    string
	entries map[string]*entry
}

func (e *indexedEvent) Scan(src any) error {
	var doc sql.NullString
	into := e.entries[e.task]
	if err := doc.Scan(src); err != nil || into.incomplete {
		return err
	}
	into.incomplete = eachText(doc.String, func(text string) { into.terms.addPieces(inText, text) }) != nil
	if len(into.terms) > 4*maxTerms {
		into.compact()
	}
	return nil
}

// entriesOf reads all that a search could ask of the tasks. One that is erased gets no entry.
func (r Reader) entriesOf(ctx context.Context, tasks []unindexed) (map[string]*entry, error) {
	var ids []string
	entries := map[string]*entry{}
	for _, found := range tasks {
		if found.task.Erased {
			continue
		}
		e := &entry{incomplete: found.task.LastEvent > maxIndexedEvents}
		e.terms.addPieces(inUser, found.user)
		e.terms.add(ofTenant, []byte(found.tenant))
		if entries[found.id] = e; !e.incomplete {
			ids = append(ids, found.id)
		}
	}
	_, eventsErr := ofTasks(ctx, r, func(e *indexedEvent) []any {
		e.entries = entries
		return []any{&e.task, e}
	}, selectSearchedEvents, ids)

	type row struct {
		task, status string
		Tool         string
	}
	calls, callsErr := ofTasks(ctx, r, func(c *row) []any { return []any{&c.task, &c.Tool} }, "SELECT DISTINCT task, tool FROM calls WHERE task IN (?)", ids)
	for _, c := range calls {
		entries[c.task].terms.add(ofTool, []byte(c.Tool))
	}
	requests, requestsErr := ofTasks(ctx, r, func(q *row) []any { return []any{&q.task, &q.status, doc{q}} }, "SELECT task, status, doc FROM requests WHERE task IN (?)", ids)
	for _, request := range requests {
		entries[request.task].terms.addDecision(request.status, "")
		entries[request.task].terms.addDecision(request.status, request.Tool)
	}
	for _, e := range entries {
		e.compact()
	}
	return entries, cmp.Or(eventsErr, callsErr, requestsErr)
}

package record

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

func auditedAt(event api.Event) sql.NullInt64 {
	switch event.Data.(type) {
	case *api.Message, *api.CallProposed, *api.CallEdited, *api.CallResult, *api.CallSettled, *api.CallJudged, *api.CallHeld, *api.CallVerified,
		*api.CallAccepted, *api.CallReported,
		*api.RequestOpened, *api.RequestEscalated, *api.RequestExpiring, *api.DecisionMade, *api.RequestClosed,
		*api.TaskCancelled, *api.TaskErased, *api.UndoStarted, *api.TriggerFired:
		return micros(event.Time)
	}
	return sql.NullInt64{}
}

func personOf(event api.Event) string {
	switch data := event.Data.(type) {
	case *api.Message:
		return data.By
	case *api.CallEdited:
		return data.By
	case *api.DecisionMade:
		return data.By
	case *api.TaskCancelled:
		return data.By
	case *api.TaskErased:
		return data.By
	case *api.UndoStarted:
		return data.Submitter
	case *api.TriggerFired:
		return cmp.Or(data.By, trigger.Submitter(data.Trigger))
	}
	return ""
}

// AuditFilter selects audited events. An empty field selects all.
type AuditFilter struct {
	Since, Until              time.Time
	Task, Tool, Agent, Person string
	NewestFirst               bool
	WithoutEvaluations        bool
}

// Audit lists the audited events of all tasks and the changes of definitions, oldest first unless the filter says otherwise.
func (r Reader) Audit(ctx context.Context, by AuditFilter, page Page) (api.List[api.AuditEntry], error) {
	f := filter{terms: []string{"at IS NOT NULL"}}
	f.add("task =", by.Task)
	f.add("tool =", by.Tool)
	f.add("agent =", by.Agent)
	if by.Task == "" {
		f.useTenantIndex(ctx, "events")
	}
	if by.Tool != "" {
		f.require("tool <> ''") // spelled as in the index
	}
	if by.WithoutEvaluations {
		f.require("NOT evaluation")
	}
	names := []string{""}
	if by.Person != "" {
		others, err := r.NamesOf(ctx, by.Person)
		if err != nil {
			return api.List[api.AuditEntry]{}, err
		}
		names = slices.Compact(slices.Sorted(slices.Values(append(others, by.Person))))
		f.require("person <> ''")
	}
	if !by.Since.IsZero() {
		f.require("at >= %s", by.Since.UnixMicro())
	}
	if !by.Until.IsZero() {
		f.require("at < %s", by.Until.UnixMicro())
	}
	order, after, sign := "at, task, seq", ">", 1
	if by.NewestFirst {
		order, after, sign = "at DESC, task DESC, seq DESC", "<", -1
	}
	if page.Cursor != "" {
		var at, seq int64
		var task string
		if _, err := fmt.Sscanf(page.Cursor, "%d.%d.%s", &at, &seq, &task); err != nil {
			return api.List[api.AuditEntry]{}, errBadCursor
		}
		f.require("(at, task, seq) "+after+" (%s, %s, %s)", at, task, seq)
	}
	var entries []api.AuditEntry
	for _, name := range names { // an index has the events of one name in order
		f := filter{slices.Clone(f.terms), slices.Clone(f.args)}
		f.add("person =", name)
		for _, from := range []string{"events JOIN tasks ON id = task", definitionsAsEvents} {
			found, err := filtered(ctx, r, func(e *api.AuditEntry) []any {
				return []any{&e.Task, &e.Agent, &e.User, &e.Tenant, &e.Submitter, &e.Evaluation, doc{&e.Event}, &e.Hash}
			}, "SELECT task, agent, end_user, events.tenant, submitter, evaluation, events.doc, hash FROM "+from+f.clause(order, page), f)
			if err != nil {
				return api.List[api.AuditEntry]{}, err
			}
			entries = append(entries, found...)
		}
	}
	slices.SortFunc(entries, func(a, b api.AuditEntry) int {
		return sign * cmp.Or(a.Event.Time.Compare(b.Event.Time), cmp.Compare(a.Task, b.Task), cmp.Compare(a.Event.Seq, b.Event.Seq))
	})
	if err := r.nameUsers(ctx, entries); err != nil {
		return api.List[api.AuditEntry]{}, err
	}
	return paged(entries, page, func(e api.AuditEntry) string {
		return fmt.Sprintf("%d.%d.%s", e.Event.Time.UnixMicro(), e.Event.Seq, e.Task)
	}), nil
}

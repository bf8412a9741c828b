package client

import (
	"context"
	"iter"
	"net/http"
	"time"

	"callyard.dev/callyard/contracts/api"
)

// AuditFilter selects entries of the audit trail. An empty field selects all.
type AuditFilter struct {
	Since, Until              time.Time
	Task, Tool, Agent, Person string
	NewestFirst               bool
	WithoutEvaluations        bool
}

// Audit yields who asked for, allowed and did what, oldest first unless the filter says otherwise.
func (c *Client) Audit(ctx context.Context, by AuditFilter) iter.Seq2[api.AuditEntry, error] {
	options := []Option{query("task", by.Task), query("tool", by.Tool), query("agent", by.Agent), query("person", by.Person)}
	if by.NewestFirst {
		options = append(options, query("newest_first", "true"))
	}
	if by.WithoutEvaluations {
		options = append(options, query("without_evaluations", "true"))
	}
	return pages[api.AuditEntry](ctx, c, route("audit"), append(options, period(by.Since, by.Until)...)...)
}

// CallFilter selects calls by when they were proposed, or one by its id. An empty field selects all.
type CallFilter struct {
	Since, Until time.Time
	Call         string
	// Origins has the server trace the arguments of calls that no rule asked about at the time.
	Origins bool
}

// RecordedCalls yields calls as policy saw them, with what became of each, oldest first.
func (c *Client) RecordedCalls(ctx context.Context, by CallFilter) iter.Seq2[api.RecordedCall, error] {
	options := append(period(by.Since, by.Until), query("call", by.Call))
	if by.Origins {
		options = append(options, query("origins", "true"))
	}
	return pages[api.RecordedCall](ctx, c, route("audit", "calls"), options...)
}

func period(since, until time.Time) (options []Option) {
	for name, at := range map[string]time.Time{"since": since, "until": until} {
		if !at.IsZero() {
			options = append(options, query(name, at.Format(time.RFC3339Nano)))
		}
	}
	return options
}

// Verify yields the state of one task's chain of events or, with no task named, of every task's.
func (c *Client) Verify(ctx context.Context, task string) iter.Seq2[api.Chain, error] {
	return pages[api.Chain](ctx, c, route("audit", "chains"), query("task", task))
}

// Export yields all that is stored of an end user's tasks.
func (c *Client) Export(ctx context.Context, user string) iter.Seq2[api.ExportedTask, error] {
	return pages[api.ExportedTask](ctx, c, route("users", user, "export"))
}

// Erase cancels a task's open work, and removes its content. While the answer has ErasurePending, the bytes are still stored.
func (c *Client) Erase(ctx context.Context, task string) (api.Task, error) {
	return do[api.Task](ctx, c, http.MethodDelete, route("tasks", task), nil)
}

// EraseUser erases all of an end user's tasks. While the answer has Pending, the bytes are still stored.
func (c *Client) EraseUser(ctx context.Context, user string) (api.Erasure, error) {
	return do[api.Erasure](ctx, c, http.MethodDelete, route("users", user), nil)
}

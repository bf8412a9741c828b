package console

import (
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

// taskSearch is the form above the list of tasks. From and To are days in UTC, and both count.
type taskSearch struct {
	query.Search
	Status, Agent, Tenant, Evaluations, From, To string
}

func taskSearchOf(r *pageRequest) taskSearch {
	typed := func(name string) string { return strings.TrimSpace(r.query(name)) }
	return taskSearch{
		query.Search{Text: typed("text"), UserPart: typed("user"), Tool: typed("tool"), Decision: typed("decision")},
		typed("status"), r.query("agent"), typed("tenant"), typed("evaluations"), typed("from"), typed("to"),
	}
}

// Statuses and Decisions are what the form offers.
func (taskSearch) Statuses() []api.Status {
	return []api.Status{api.Running, api.Waiting, api.Completed, api.Failed, api.Cancelled}
}

func (taskSearch) Decisions() []api.RequestStatus {
	return []api.RequestStatus{api.Approved, api.Rejected, api.Edited, api.Answered, api.Closed, api.Settled, api.Expired}
}

// IsBlank says that nothing is asked for.
func (s taskSearch) IsBlank() bool { return s == taskSearch{} }

// Scans says that the search may look through many tasks, which is too much to repeat every few seconds.
func (s taskSearch) Scans() bool { return s.Search != query.Search{} }

// HasMore says that a field is set which the form otherwise folds away.
func (s taskSearch) HasMore() bool {
	s.Text, s.UserPart, s.Status = "", "", ""
	return !s.IsBlank()
}

func (s taskSearch) filter(v viewer) (filter query.TaskFilter, err error) {
	filter = query.TaskFilter{Status: s.Status, Agent: s.Agent, Submitters: v.OnlySubmitters(access.ReadTasks)}
	// One run of a suite would bury the real tasks.
	if v.Needs(access.ReadTasks) != nil {
		s.Evaluations = "only"
	}
	if s.Evaluations != "too" {
		filter.Evaluation = new(s.Evaluations == "only")
	}
	if filter.Since, err = midnightOf(s.From, 0); err != nil {
		return filter, err
	}
	filter.Until, err = midnightOf(s.To, 1)
	return filter, err
}

func midnightOf(day string, daysLater int) (time.Time, error) {
	if day == "" {
		return time.Time{}, nil
	}
	at, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return at, contracts.Errorf(contracts.Invalid, "%.40q is not a date such as 2026-03-01", day)
	}
	return at.AddDate(0, 0, daysLater), nil
}

package api

import "time"

// Overview is what has happened in a period. Evaluations are left out.
type Overview struct {
	Period string      `json:"period" enum:"day,week,month"`
	Steps  []time.Time `json:"steps" doc:"When each step begins: 24 hours, or 7 or 30 days of UTC. The last is under way."`

	CountedSince time.Time `json:"counted_since,omitzero" doc:"Set if the installation began to count within the period. What happened before is in no number."`
	CountedUntil time.Time `json:"counted_until,omitzero" doc:"Set if what has happened since then is not yet in the numbers, as under heavy load."`
	MoreWaiting  bool      `json:"more_waiting,omitempty" doc:"Over 10,000 tasks wait, and waiting_now counts only among the newest of them."`

	All    Series        `json:"all"`
	Agents []AgentSeries `json:"agents" doc:"Those with any activity, by name."`
}

// Series is the activity of a period, as a whole and in each of its steps.
type Series struct {
	WaitingNow int64      `json:"waiting_now" doc:"The tasks whose status is waiting, whenever they began."`
	Total      Activity   `json:"total"`
	Steps      []Activity `json:"steps"`
}

// AgentSeries is that of one agent's tasks, with all that the agents which they call have done.
type AgentSeries struct {
	Agent string `json:"agent" doc:"It is empty for the calls with no model."`
	Series
}

// Activity counts events by when they happened.
type Activity struct {
	Started   int64 `json:"started" doc:"New tasks."`
	Completed int64 `json:"completed" doc:"A conversation counts as completed, failed or cancelled each time that it ends."`
	Failed    int64 `json:"failed"`
	Cancelled int64 `json:"cancelled"`

	Approvals     int64 `json:"approvals" doc:"Approvals that were asked for."`
	OtherRequests int64 `json:"other_requests" doc:"Requests of any other kind that were opened."`
	Holds         int64 `json:"holds" doc:"Times that a call began to wait for a pause, a lock or a total."`

	Attempts       int64 `json:"attempts" doc:"Attempts at a call that have ended."`
	FailedAttempts int64 `json:"failed_attempts" doc:"Those that failed, had no effect, or whose outcome was unknown."`
	ModelErrors    int64 `json:"model_errors" doc:"Requests to a model that brought no usable reply."`
	InvalidCalls   int64 `json:"invalid_calls" doc:"Calls that ended with invalid_arguments or unknown_tool."`

	Decided       int64   `json:"decided" doc:"Approvals that were approved or rejected."`
	Expired       int64   `json:"expired" doc:"Approvals that nobody decided in time."`
	MedianSeconds float64 `json:"median_seconds,omitempty" doc:"How long the decided ones were open, to within 20%."`
	P90Seconds    float64 `json:"p90_seconds,omitempty" doc:"The 90th percentile of the same."`

	Usage Usage `json:"usage"`
}

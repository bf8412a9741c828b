// Package metrics is what Prometheus scrapes: counts of what this replica has
// done, and gauges that are read from the record.
//
// Every label is a name that an operator has configured or a worker has
// registered, or one of a fixed set of words. Callers see to that.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var counters = prometheus.NewRegistry()

// What this replica has done.
var (
	Calls       = counter("callyard_tool_calls_total", "Calls that have ended: succeeded, previewed, or the error's code.", "tool", "outcome")
	Attempts    = counter("callyard_tool_attempts_total", "Attempts that have ended: succeeded, failed, no_effect or unknown.", "tool", "outcome")
	QueueTime   = histogram("callyard_tool_queue_duration_seconds", "How long an attempt waited for a worker.", machineTimes, "tool")
	AttemptTime = histogram("callyard_tool_attempt_duration_seconds", "How long an attempt ran.", machineTimes, "tool")

	ModelRequests = counter("callyard_model_requests_total", "Requests to a model: succeeded, cancelled, or the error's code.", "model", "outcome")
	ModelTokens   = counter("callyard_model_tokens_total", "Tokens as the provider reported them: input or output.", "model", "type")
	ModelTime     = histogram("callyard_model_request_duration_seconds", "How long a request to a model took.", machineTimes, "model")
	AgentTokens   = counter("callyard_agent_tokens_total", "Tokens of an agent's tasks: input, with its parts cached_input and cache_write; output, with its part reasoning.", "agent", "model", "type")
	AgentCost     = counter("callyard_agent_cost_total", "What an agent's tasks have cost. A model with no price has no series.", "agent", "model")

	RequestTime = histogram("callyard_request_wait_duration_seconds", "How long a request waited for a person.", humanTimes, "kind", "status")
	TasksEnded  = counter("callyard_tasks_ended_total", "Times that a task has become completed, failed or cancelled.", "agent", "status")

	RefusedCredentials = counter("callyard_refused_credentials_total", "Keys and tokens that were turned away: wrong, or limited after too many of those.", "reason")
	RefusedSubmissions = counter("callyard_submissions_refused_total", "New work that a limit has turned away.", "limit")
)

var (
	machineTimes = []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300}
	humanTimes   = []float64{10, 60, 300, 900, 3600, 4 * 3600, 24 * 3600, 7 * 24 * 3600}
)

// An alert on a rate misses the first burst of a series that does not begin at 0.
func init() {
	RefusedCredentials.WithLabelValues("wrong")
	RefusedCredentials.WithLabelValues("limited")
	for _, limit := range []string{"installation", "share", "active_tasks", "submissions_per_minute", "daily_cost"} {
		RefusedSubmissions.WithLabelValues(limit)
	}
}

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.With(counters).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	return promauto.With(counters).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
}

package metrics

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/singleflight"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/record"
)

// partTimeout lets a scrape end within Prometheus's ten seconds, whichever part is silent.
const partTimeout = 3 * time.Second

var (
	queuedCalls   = gauge("callyard_tool_queued_calls", "Calls that wait for a worker.", "tool")
	runningCalls  = gauge("callyard_tool_running_calls", "Calls that a worker holds.", "tool")
	oldestCall    = gauge("callyard_tool_oldest_queued_call_age_seconds", "How long the oldest queued call has waited, or 0.", "tool")
	workers       = gauge("callyard_tool_workers", "Workers that serve the tool.", "tool")
	openRequests  = gauge("callyard_open_requests", "Requests that wait for a person.", "kind")
	oldestRequest = gauge("callyard_oldest_open_request_age_seconds", "How long the oldest open request has waited, or 0.", "kind")
	activeTasks   = gauge("callyard_active_tasks", "Tasks that an orchestrator works on.")
	activeLimit   = gauge("callyard_active_tasks_limit", "The number of active tasks at which new work is refused.")
	pauses        = gauge("callyard_pauses", "Pauses that hold.")
	ready         = gauge("callyard_ready", "1 if this replica reaches the database, NATS and Temporal.")
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// Sources are what the gauges are read from.
type Sources struct {
	Record    record.Reader
	MaxActive int
	Ready     func(context.Context) error
}

// Handler answers a scrape.
func Handler(sources Sources) http.Handler {
	scraped := prometheus.NewRegistry()
	scraped.MustRegister(&gauges{Sources: sources}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	scraped.MustRegister(
		prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "callyard_database_statements_total", Help: "SQL statements, without those that begin or end a transaction."},
			func() float64 { return float64(sources.Record.Work().Statements) }),
		prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "callyard_database_transactions_total", Help: "Transactions, committed or not."},
			func() float64 { return float64(sources.Record.Work().Transactions) }))
	return promhttp.HandlerFor(prometheus.Gatherers{counters, scraped}, promhttp.HandlerOpts{})
}

type gauges struct {
	Sources
	// reading lets scrapes that overlap share their queries, since a scrape needs no key.
	reading singleflight.Group
}

// Describe names nothing, which tells the registry that the gauges may come and go.
func (*gauges) Describe(chan<- *prometheus.Desc) {}

func (g *gauges) Collect(out chan<- prometheus.Metric) {
	read, _, _ := g.reading.Do("", func() (any, error) { return append(g.ofReplica(), g.ofRecord()...), nil })
	for _, metric := range read.(samples) {
		out <- metric
	}
}

func (g *gauges) ofReplica() (s samples) {
	ctx, cancel := context.WithTimeout(context.Background(), partTimeout)
	defer cancel()
	if g.Ready(ctx) == nil {
		s.add(ready, 1)
	} else {
		s.add(ready, 0)
	}
	s.add(activeLimit, float64(g.MaxActive))
	return s
}

// ofRecord returns nothing if the record cannot be read: a 0 would tell a scaler to stop the workers.
func (g *gauges) ofRecord() (s samples) {
	ctx, cancel := context.WithTimeout(context.Background(), partTimeout)
	defer cancel()
	stats, err := g.Record.Stats(ctx)
	if err != nil {
		slog.Warn("a scrape lacks the gauges of the record", "error", err)
		return nil
	}
	for _, tool := range stats.Tools {
		s.add(queuedCalls, float64(tool.Queued), tool.Name)
		s.add(runningCalls, float64(tool.Running), tool.Name)
		s.add(oldestCall, age(tool.OldestQueued), tool.Name)
		s.add(workers, float64(tool.Workers), tool.Name)
	}
	for _, kind := range []api.RequestKind{api.KindApproval, api.KindConfirmation, api.KindQuestion, api.KindHandoff, api.KindOutcome, api.KindConnection} {
		s.add(openRequests, float64(stats.Requests[kind].Count), string(kind))
		s.add(oldestRequest, age(stats.Requests[kind].Oldest.CreatedAt), string(kind))
	}
	s.add(activeTasks, float64(stats.Active))
	s.add(pauses, float64(stats.Pauses))
	return s
}

type samples []prometheus.Metric

func (s *samples) add(gauge *prometheus.Desc, value float64, labels ...string) {
	*s = append(*s, prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, value, labels...))
}

func age(since time.Time) float64 {
	if since.IsZero() {
		return 0
	}
	return max(time.Since(since).Seconds(), 0)
}

package orchestration

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"callyard.dev/callyard/internal/natsconn"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/console"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/dispatch"
	"callyard.dev/callyard/orchestration/internal/health"
	"callyard.dev/callyard/orchestration/internal/httpapi"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/link"
	"callyard.dev/callyard/orchestration/internal/mcpapi"
	"callyard.dev/callyard/orchestration/internal/metrics"
	"callyard.dev/callyard/orchestration/internal/openaiapi"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/relay"
	"callyard.dev/callyard/orchestration/internal/services"
	"callyard.dev/callyard/orchestration/internal/task"
	"callyard.dev/callyard/orchestration/internal/webhook"
	"callyard.dev/callyard/orchestration/internal/workflow"
)

const (
	headerTimeout   = 10 * time.Second
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 5 * time.Second
)

// setup is all that dev and serve differ in.
type setup struct {
	file         config.File
	listener     net.Listener
	database     string
	nats         natsconn.Config
	natsReplicas int
	temporal     workflow.Config
}

// run is one replica. It stops in the reverse of the order below: first the
// API, then the tasks, then the answers to workers, the relay and the connections.
func run(ctx context.Context, s setup) error {
	store, err := record.Open(ctx, s.database)
	if err != nil {
		return err
	}
	defer store.Close()
	conn, err := s.nats.Connect("callyard-orchestrator")
	if err != nil {
		return err
	}
	defer conn.Close()
	backlog, err := dispatch.NewBacklog(ctx, conn, s.natsReplicas)
	if err != nil {
		return err
	}
	temporal, err := workflow.Dial(ctx, s.temporal)
	if err != nil {
		return err
	}
	defer temporal.Close()

	if address, _ := s.listener.Addr().(*net.TCPAddr); s.file.PublicURL == "" && address.IP.IsUnspecified() {
		slog.Warn("links in replies and webhooks will lead nowhere until the file has a public_url")
	}
	monitor := health.New(func(ctx context.Context) error { return pingDatabaseAndNATS(ctx, store, conn) })
	links := link.Base(cmp.Or(s.file.PublicURL, "http://"+s.listener.Addr().String()))
	var core services.All
	outbox := relay.New(store, relay.Senders{
		Publish: backlog.Publish, Signal: temporal.Signal,
		Notify:  webhook.Sender{Endpoints: s.file.Webhooks, Record: store.Reader, Links: links}.Send,
		Recheck: func(ctx context.Context, task string) error { return core.Tasks.Recheck(ctx, task) },
	})
	core, err = services.New(ctx, s.file, services.Parts{
		Record: store, Notices: dispatch.Notices{Conn: conn}, Send: outbox.Send, HealthySince: monitor.HealthySince, Links: links,
	})
	if err != nil {
		return err
	}
	allSweeps := sweeps(s.file, store, core.Tasks, backlog, outbox)
	allSweeps = append(allSweeps, relay.Sweep{Name: "warnings", Run: core.Warnings.Look})
	allSweeps = append(allSweeps, definitionSweeps(core, temporal)...)
	defer inBackground(ctx, monitor.Run, func(ctx context.Context) { outbox.Run(ctx, allSweeps...) })()

	stopAnswering, err := dispatch.Serve(conn, backlog, core.Tasks)
	if err != nil {
		return err
	}
	defer stopAnswering()
	stopWorkflows, err := temporal.RunWorkflows(core.ForWorkflows, s.file.Limits.ActiveTasks)
	if err != nil {
		return err
	}
	defer stopWorkflows()

	routes := console.Routes(console.Config{Services: core.Services, Sessions: store})
	maps.Copy(routes, openaiapi.Routes(core.Services))
	maps.Copy(routes, mcpapi.Routes(core.Services))
	ready := func(ctx context.Context) error {
		return errors.Join(pingDatabaseAndNATS(ctx, store, conn), partFailure("Temporal", temporal.Ping(ctx)))
	}
	return serveHTTP(ctx, s.listener, httpapi.New(httpapi.Config{
		Services: core.Services, Routes: routes,
		Ready: ready, Metrics: metrics.Handler(metrics.Sources{Record: store.Reader, MaxActive: s.file.Limits.ActiveTasks, Ready: ready}),
	}))
}

func sweeps(file config.File, store *record.Store, tasks *task.Service, backlog *dispatch.Backlog, outbox *relay.Relay) []relay.Sweep {
	all := []relay.Sweep{
		{Name: "leases", Run: tasks.ReportLapsedLeases},
		{Name: "workers", Run: tasks.ForgetSilentWorkers},
		{Name: "workflows", Run: tasks.WakeOverdue},
		{Name: "erasures", Run: tasks.FinishErasures},
		{Name: "policy", Run: tasks.FollowPolicy},
		{Name: "pauses", Run: tasks.FollowPauses},
		{Name: "new totals", Run: tasks.CountTotals},
		{Name: "windows", Run: tasks.ExpireTotals},
		{Name: "early outcomes", Run: tasks.DropEarlyOutcomes},
		{Name: "backlog", Run: func(ctx context.Context) error {
			lost, err := backlog.Restore(ctx, store)
			outbox.Send(lost)
			return err
		}},
	}
	if file.Retention > 0 {
		all = append(all, relay.Sweep{Name: "retention", Run: func(ctx context.Context) error {
			return store.DeleteIdle(ctx, time.Now().Add(-time.Duration(file.Retention)))
		}})
	}
	return all
}

// definitionSweeps keep what is derived from the definitions in step with them.
func definitionSweeps(core services.All, temporal *workflow.Temporal) []relay.Sweep {
	sweep := func(name string, follow func(context.Context, definition.Set) error) relay.Sweep {
		return relay.Sweep{Name: name, Run: func(ctx context.Context) error {
			inForce, err := core.Query.InForce(ctx)
			if err != nil {
				return err
			}
			return follow(ctx, inForce)
		}}
	}
	schedules := &workflow.Schedules{Temporal: temporal, Failed: core.Tasks.NoteTriggerError}
	all := []relay.Sweep{sweep("schedules", schedules.Sync)}
	if search := core.ForWorkflows.Search; search.Meanings != nil {
		all = append(all, sweep("embeddings", search.Prepare))
	}
	return all
}

func pingDatabaseAndNATS(ctx context.Context, store *record.Store, conn *nats.Conn) error {
	return errors.Join(partFailure("the database", store.Ping(ctx)), partFailure("NATS", conn.FlushWithContext(ctx)))
}

// partFailure leaves out the error's text: /readyz needs no key, and the text names hosts and users.
func partFailure(part string, err error) error {
	if err != nil {
		return errors.New(part + " does not answer")
	}
	return nil
}

// inBackground runs loops until stop is called, which waits for them.
func inBackground(ctx context.Context, loops ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// serveHTTP hands ctx to every request, so that waits and streams end with it.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		// Before it answers, net/http waits for a body that the route has not read. This ends no wait and no stream.
		ReadTimeout: headerTimeout + httpkit.BodyTimeout,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(httpkit.DropStalledReaders(listener, httpkit.WriteTimeout)) }()
	slog.Info("ready", "api", "http://"+listener.Addr().String())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	slog.Info("stopping")
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(stopping) != nil {
		return server.Close()
	}
	return nil
}

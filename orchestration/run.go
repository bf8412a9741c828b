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

	"callyard.dev/callyard/internal/natsconn"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/console"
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
	"callyard.dev/callyard/orchestration/internal/replica"
	"callyard.dev/callyard/orchestration/internal/services"
	"callyard.dev/callyard/orchestration/internal/slack"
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
	self := replica.New(store)
	if err := self.Announce(ctx, true); err != nil {
		return err
	}
	defer leave(ctx, self)
	probe := func(ctx context.Context) error {
		return errors.Join(partFailure("the database", self.Announce(ctx, conn.IsConnected())), partFailure("NATS", conn.FlushWithContext(ctx)))
	}
	monitor, forwarder := health.New(probe), dispatch.NewForwarder(conn, self.HasOthers)
	links := link.Base(cmp.Or(s.file.PublicURL, "http://"+s.listener.Addr().String()))
	var core services.All
	var slackApp *slack.App
	outbox := relay.New(store, relay.Senders{
		Publish: backlog.Publish, Signal: temporal.Signal,
		Notify:  webhook.Sender{Endpoints: s.file.Webhooks, Record: store.Reader, Links: links}.Send,
		Slack:   func(ctx context.Context, request string) error { return slackApp.Refresh(ctx, request) },
		Recheck: func(ctx context.Context, task string) error { return core.Tasks.Recheck(ctx, task) },
	})
	core, err = services.New(ctx, s.file, services.Parts{
		Record: store, Notices: dispatch.Notices{Conn: conn}, Send: outbox.Send, HealthySince: monitor.HealthySince, Links: links,
		Replica: self.ID, Attract: forwarder.Attract, Unpulled: backlog.Unpulled,
	})
	if err != nil {
		return err
	}
	defer core.Connections.Wait()
	slackApp = slack.New(s.file.Slack, core.Services, store)
	sweeps := sweeper{s.file, store, core, backlog, outbox, temporal, self, monitor}.all()
	defer inBackground(ctx, monitor.Run, core.Queues.Run, func(ctx context.Context) { outbox.Run(ctx, sweeps...) })()

	stopAnswering, err := dispatch.Serve(conn, backlog, forwarder, core.Tasks)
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
	maps.Copy(routes, slackApp.Routes())
	ready := func(ctx context.Context) error {
		return errors.Join(probe(ctx), partFailure("Temporal", temporal.Ping(ctx)))
	}
	return serveHTTP(ctx, s.listener, httpapi.New(httpapi.Config{
		Services: core.Services, Routes: routes,
		Ready: ready, Metrics: metrics.Handler(metrics.Sources{Record: store.Reader, MaxActive: s.file.Limits.ActiveTasks, Ready: ready}),
	}))
}

// leave does not hold up a stop for long. If it fails, the others notice the silence.
func leave(ctx context.Context, self *replica.Self) {
	left := make(chan struct{})
	go func() {
		defer close(left)
		_ = self.Leave(ctx)
	}()
	select {
	case <-left:
	case <-time.After(time.Second):
	}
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

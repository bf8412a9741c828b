// Package testreplica runs a replica inside a test, for the tests of the ways in.
//
// The services, the routes and the SQLite record are real. The rest are test doubles:
// the model is scripted, notices stay in memory, and goroutines stand in for Temporal and the workers.
package testreplica

import (
	"context"
	"database/sql"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/console"
	"callyard.dev/callyard/orchestration/internal/httpapi"
	"callyard.dev/callyard/orchestration/internal/link"
	"callyard.dev/callyard/orchestration/internal/mcpapi"
	"callyard.dev/callyard/orchestration/internal/openaiapi"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/services"
	"callyard.dev/callyard/orchestration/internal/slack"
)

// timeout only ends a test that is stuck.
const timeout = time.Minute

// Replica serves every route on loopback until the test ends. Its client has the key root.
type Replica struct {
	*client.Client
	T   *testing.T
	Ctx context.Context
	// Handler has every route, for a test that stands in for the connection.
	Handler http.Handler
	// Patterns are those of the routes that /openapi.json does not describe.
	Patterns []string

	Record record.Reader

	services services.All
	slack    *slack.App
	running  sync.WaitGroup
	// wakeUps has a channel for each task that has been signalled.
	wakeUps sync.Map
	// answers has the [Answer] of each tool that has been given one.
	answers sync.Map
	// handlers has what [Replica.HandleWith] was given for each tool.
	handlers sync.Map
	// backlogs has the [Backlog] of each tool that has been given one.
	backlogs sync.Map
	// workers has the [Worker] of each tool that is served by one.
	workers sync.Map
	// damaged has the tasks whose workflows are expected to fail.
	damaged sync.Map

	file     config.File
	database string
	stop     func()
}

// Start runs the test in parallel, with a replica whose file has the given content and the scripted model as its default.
func Start(t *testing.T, content string, script scripted.Script) *Replica {
	t.Helper()
	return StartWithModels(t, "models: {default: {base_url: SCRIPTED, model: scripted}}\n"+content, script)
}

// StartWithModels is [Start] for a file that has its own models. In it, SCRIPTED stands for the scripted model's URL.
func StartWithModels(t *testing.T, content string, script scripted.Script) *Replica {
	t.Helper()
	t.Parallel()
	return StartOn(t, "sqlite:"+filepath.Join(t.TempDir(), "callyard.db"), content, script)
}

// StartOn is [StartWithModels] on the given database. It does not run the test in parallel, so one may start several.
func StartOn(t *testing.T, database, content string, script scripted.Script) *Replica {
	t.Helper()
	model := httptest.NewServer(script)
	t.Cleanup(model.Close)
	file, err := config.Load(programs.WriteFile(t, "callyard.yaml", strings.ReplaceAll(content, "SCRIPTED", model.URL)))
	require.NoError(t, err)
	return start(t, file, database)
}

// Restart stops the replica, and returns a new one on the same record. As with Temporal, the tasks' workflows go on.
func (r *Replica) Restart() *Replica {
	r.T.Helper()
	r.stop()
	next := start(r.T, r.file, r.database)
	for task := range r.wakeUps.Range {
		next.signal(task.(string))
	}
	return next
}

func start(t *testing.T, file config.File, database string) *Replica {
	t.Helper()
	store, err := record.Open(t.Context(), database)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	server := httptest.NewUnstartedServer(nil)
	r := &Replica{
		Client: &client.Client{Server: "http://" + server.Listener.Addr().String(), Key: "root"}, T: t, Ctx: ctx, file: file, database: database,
	}
	r.stop = sync.OnceFunc(func() {
		cancel()
		server.Close()
		r.running.Wait()
		if r.services.Connections != nil {
			r.services.Connections.Wait()
		}
		_ = store.Close()
	})
	t.Cleanup(r.stop)

	started := time.Now()
	r.services, err = services.New(ctx, file, services.Parts{
		Record: store, Notices: &memoryBus{}, Send: r.send, Unpulled: r.unpulled, Links: link.Base(r.Server),
		HealthySince: func() time.Time { return started }, Attract: func(string) func() { return func() {} },
	})
	require.NoError(t, err)
	r.slack = slack.New(file.Slack, r.services.Services, store)
	r.running.Go(func() { r.services.Queues.Run(ctx) })
	r.Handler, r.Record = r.routes(store), store.Reader
	server.Config.Handler = r.Handler
	server.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	server.Start()
	return r
}

func (r *Replica) routes(sessions console.Sessions) http.Handler {
	shared := r.services.Services
	routes := console.Routes(console.Config{Services: shared, Sessions: sessions})
	maps.Copy(routes, openaiapi.Routes(shared))
	maps.Copy(routes, mcpapi.Routes(shared))
	maps.Copy(routes, r.slack.Routes())
	r.Patterns = slices.Sorted(maps.Keys(routes))
	return httpapi.New(httpapi.Config{
		Services: shared, Routes: routes, Metrics: http.NotFoundHandler(), Ready: func(context.Context) error { return nil },
	})
}

// Damage makes a task's stored calls unreadable, so that every change of that task fails.
func (r *Replica) Damage(task string) {
	r.T.Helper()
	r.damaged.Store(task, true)
	r.Edit("UPDATE calls SET doc = '{' WHERE task = $1", task)
}

// Edit changes the database behind the replica's back.
func (r *Replica) Edit(statement string, args ...any) {
	r.T.Helper()
	database, err := sql.Open("sqlite", strings.TrimPrefix(r.database, "sqlite:")+"?_pragma=busy_timeout(60000)")
	require.NoError(r.T, err)
	defer database.Close()
	_, err = database.ExecContext(r.Ctx, statement, args...)
	require.NoError(r.T, err)
}

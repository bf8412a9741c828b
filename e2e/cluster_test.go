package e2e

import (
	"database/sql"
	"fmt"
	"strings"
	"syscall"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/internal/testbed/process"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/proxy"
)

const withKey = "auth: {keys: [{name: test, key: secret, roles: [admin]}]}\n"

// member is a process that can be killed and started again.
type member struct {
	w *world
	*process.Process
	ready   string
	command []string
}

func (w *world) member(ready string, command ...string) *member {
	m := &member{w: w, ready: ready, command: command}
	m.launch()
	return m
}

func (m *member) launch() { m.Process = m.w.spawn(m.command[0], m.command[1:]...) }

func (m *member) await() { m.w.logged(m.Process, m.ready) }

// Restart returns when the process is ready.
func (m *member) Restart() {
	m.launch()
	m.await()
}

func (m *member) Signal(signal syscall.Signal) { m.Process.Signal(signal) }

// cluster is a world whose parts are all separate processes. The orchestrators reach each part through a proxy.
type cluster struct {
	*world
	postgres       *postgres.Server
	temporalServer *member
	natsNodes      []*member
	natsFolders    []string

	toPostgres, toTemporal *proxy.Proxy
	toNATS                 []*proxy.Proxy
}

func newCluster(w *world, natsNodes int) *cluster {
	c := &cluster{world: w, postgres: postgres.Start(w.t)}
	w.Key = "secret"
	c.temporalServer = w.member("ready", "temporal", w.Temporal, w.t.TempDir())
	c.toPostgres, c.toTemporal = proxy.To(w.t, c.postgres.Address), proxy.To(w.t, w.Temporal)

	var urls, routes []string
	for range natsNodes {
		routes = append(routes, "nats://"+programs.FreeAddress(w.t))
	}
	for i, route := range routes {
		address, folder := programs.FreeAddress(w.t), w.t.TempDir()
		config := fmt.Sprintf("server_name: n%d\nlisten: %q\njetstream {store_dir: %q}\n", i, address, folder)
		if natsNodes > 1 {
			config += fmt.Sprintf("cluster {name: c, listen: %q, routes: [\"%s\"], no_advertise: true}\n", route[len("nats://"):], strings.Join(routes, `", "`))
		}
		c.natsNodes = append(c.natsNodes, w.member("Server is ready", "nats-server", "-c", programs.WriteFile(w.t, "nats.conf", config)))
		urls, c.natsFolders, c.toNATS = append(urls, address), append(c.natsFolders, folder), append(c.toNATS, proxy.To(w.t, address))
	}
	w.NATS = strings.Join(urls, ",")
	for _, m := range append([]*member{c.temporalServer}, c.natsNodes...) {
		m.await()
	}
	return c
}

// natsByProxy is the URL list that leads through the proxies.
func (c *cluster) natsByProxy() string {
	var urls []string
	for _, line := range c.toNATS {
		urls = append(urls, line.Address)
	}
	return strings.Join(urls, ",")
}

// replica starts program as an orchestrator whose API is at server.
func (c *cluster) replica(program, server string) *member {
	return c.replicaOn(program, server, c.toPostgres.Address, c.toTemporal.Address, c.natsByProxy())
}

// directReplica passes through no proxy, which would take a share of a benchmark's processors.
func (c *cluster) directReplica(server string) *member {
	return c.replicaOn("orchestrator", server, c.postgres.Address, c.Temporal, c.NATS)
}

func (c *cluster) replicaOn(program, server, database, temporal, nats string) *member {
	m := c.member("msg=ready", program, "serve", "--config", c.file, "--listen", strings.TrimPrefix(server, "http://"),
		"--database", postgres.URL(database), "--temporal", temporal, "--nats", nats, "--nats-replicas", fmt.Sprint(len(c.natsNodes)))
	m.await()
	return m
}

// numbers returns the one column of a query.
func (c *cluster) numbers(query string, args ...any) (numbers []float64) {
	db, err := sql.Open("pgx", postgres.URL(c.postgres.Address))
	require.NoError(c.t, err)
	defer db.Close()
	rows, err := db.Query(query, args...)
	require.NoError(c.t, err)
	defer rows.Close()
	for rows.Next() {
		numbers = append(numbers, 0)
		require.NoError(c.t, rows.Scan(&numbers[len(numbers)-1]))
	}
	require.NoError(c.t, rows.Err())
	return numbers
}

// unsent counts the outbox's deliveries whose JSON holds the given text.
func (c *cluster) unsent(holding string) int {
	return int(c.numbers("SELECT count(*) FROM outbox WHERE strpos(doc, $1) > 0", holding)[0])
}

// execute changes the record behind the orchestrators' backs.
func (c *cluster) execute(statement string) {
	db, err := sql.Open("pgx", postgres.URL(c.postgres.Address))
	require.NoError(c.t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	require.NoError(c.t, err)
}

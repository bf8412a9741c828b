package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/internal/testbed/programs"
)

// dbosSide uses the cluster's PostgreSQL. The program is a module of its own, and is built only here.
func (c *cluster) dbosSide() side {
	program, address := filepath.Join(c.t.TempDir(), "dbos"), programs.FreeAddress(c.t)
	log, err := exec.Command("go", "build", "-C", "../internal/testbed/benchtool/dbos", "-o", program, ".").CombinedOutput()
	require.NoError(c.t, err, "%s", log)
	c.logged(c.spawn(program, postgres.URL(c.postgres.Address), c.modelURL, address), "ready")
	user := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: tasksAtOnce}}
	return func(l workload) string {
		response, err := user.Post("http://"+address, "text/plain", strings.NewReader(l.String()))
		require.NoError(c.t, err)
		defer response.Body.Close()
		output, _ := io.ReadAll(response.Body)
		assert.Equal(c.t, "finished", string(output))
		return ""
	}
}

func BenchmarkPeers(b *testing.B) {
	dev := startBench(b)
	dev.benchWorker(4 * tasksAtOnce)
	c := newCluster(newSerialWorld(b, benchTimeout, benchFile+withKey, workloadScript), 1)
	c.directReplica(c.API)
	c.benchWorker(4 * tasksAtOnce)
	names, sides := []string{"Callyard on SQLite", "Callyard on PostgreSQL", "DBOS"}, []side{dev.callyardSide(), c.callyardSide(), c.dbosSide()}
	inTurns := func(times int, measure func(side) sample) []sample {
		samples := make([]sample, len(sides))
		for range times {
			for i, run := range sides {
				quiet(b, dev.Process)
				quiet(b, c.temporalServer.Process)
				samples[i] = append(samples[i], measure(run)...)
			}
		}
		return samples
	}
	inTurns(1, func(run side) sample { return sample{run.callsPerSecond(tasksAtOnce, workload{5, 1, 0})} })
	for _, calls := range []int{1, 4} {
		rates := inTurns(3, func(run side) sample { return sample{run.callsPerSecond(128, workload{5, calls, 0})} })
		times := inTurns(3, func(run side) (millis sample) {
			for range 7 {
				settle(50 * time.Millisecond)
				millis = append(millis, millisOf(func() { run(workload{5, calls, 0}) }))
			}
			return millis
		})
		for i, name := range names[:2] {
			report(fmt.Sprintf("calls a second at %d a round, %s against DBOS", calls, name), rates[i].median()/rates[2].median(), "at least", 1, rates[i], "against", rates[2])
			report(fmt.Sprintf("latency at %d a round, %s against DBOS", calls, name), times[i].median()/times[2].median(), "at most", 1, "ms:", times[i], "against", times[2])
		}
	}
}

// BenchmarkReplicas spreads tasks of one call a round over the replicas. Its figures include the sweeps, and a fifth of what a task takes to begin and end.
func BenchmarkReplicas(b *testing.B) {
	const tasks, rounds = 512, 5
	c := newCluster(newSerialWorld(b, benchTimeout, benchFile+withKey, workloadScript), 1)
	var replicas []*member
	var users []*world
	var ofOne map[string]float64
	for _, count := range []int{1, 2, 4} {
		for len(replicas) < count {
			user := &world{t: b, ctx: c.ctx, Client: &client.Client{Server: "http://" + programs.FreeAddress(b), Key: c.Key}}
			user.API = user.Server
			replicas, users = append(replicas, c.directReplica(user.API)), append(users, user)
		}
		if count == 1 {
			c.benchWorker(4 * tasksAtOnce)
		}
		var sides []side
		for _, user := range users {
			sides = append(sides, user.callyardSide())
		}
		var turn atomic.Int64
		spread := side(func(l workload) string { return sides[int(turn.Add(1))%count](l) })
		spread.callsPerSecond(4*tasksAtOnce, workload{rounds, 1, 0})
		quiet(b, c.temporalServer.Process)

		before := c.workSoFar(b, replicas, users)
		rate := spread.callsPerSecond(tasks, workload{rounds, 1, 0})
		quiet(b, c.temporalServer.Process)
		perCall := c.workSoFar(b, replicas, users)
		fmt.Printf("\nwith %d replicas, %.0f calls a second, and for each call:\n", count, rate)
		for _, name := range slices.Sorted(maps.Keys(perCall)) {
			perCall[name] = (perCall[name] - before[name]) / (tasks * rounds)
			fmt.Printf("    %.3g %s\n", perCall[name], name)
		}
		if count == 1 {
			ofOne = perCall
			continue
		}
		for _, name := range []string{"statements", "transactions"} {
			report(fmt.Sprintf("%s for each call, %d replicas against 1", name, count), perCall[name]/ofOne[name], "at most", 1.05)
		}
	}
}

func (c *cluster) workSoFar(b *testing.B, replicas []*member, users []*world) map[string]float64 {
	work := map[string]float64{
		"kB of write-ahead log": c.numbers("SELECT pg_current_wal_lsn() - '0/0'")[0] / 1000,
		"kB of database":        c.numbers("SELECT pg_database_size(current_database())")[0] / 1000,
		"ms of Temporal":        1000 * processorSeconds(b, c.temporalServer.Process),
		"ms of NATS":            1000 * processorSeconds(b, c.natsNodes[0].Process),
	}
	// The server's own helpers, and the replicas' connections, which their pools keep.
	for _, process := range c.numbers("SELECT pid FROM pg_stat_activity WHERE backend_type <> 'autovacuum worker' AND pid <> pg_backend_pid() AND query !~ 'pg_current_wal|pg_database_size'") {
		work["ms of PostgreSQL"] += 1000 * processorSecondsOf(b, int(process))
	}
	for i, replica := range replicas {
		counters := users[i].scrape()
		work["statements"] += counters["callyard_database_statements_total"]
		work["transactions"] += counters["callyard_database_transactions_total"]
		work["ms of orchestrators"] += 1000 * processorSeconds(b, replica.Process)
	}
	return work
}

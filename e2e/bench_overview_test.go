package e2e

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
)

var overviewTasks = flag.Int("overview-tasks", 1_000_000, "how many tasks BenchmarkOverview stores")

func BenchmarkOverview(b *testing.B) {
	measure := func(database string, w *world) {
		summing := millisOf(func() {
			for !w.overviewOf("month").CountedUntil.IsZero() {
				settle(time.Second)
			}
		})
		require.EqualValues(b, *overviewTasks+1, w.overviewOf("month").All.Total.Started)
		for whose, asker := range map[string]*client.Client{"all tenants": w.Client, "one tenant": w.ForTenant("tenant-0")} {
			var millis sample
			for range 9 {
				millis = append(millis, millisOf(func() {
					_, err := asker.Overview(w.ctx, client.OverviewFilter{Period: "month"})
					require.NoError(b, err)
				}))
			}
			report(fmt.Sprintf("ms for an overview of 30 days and %d tasks, for %s, on %s", *overviewTasks, whose, database),
				millis.median(), "at most", 300, millis, "the sweep had added them up in", summing, "ms")
		}
	}
	w := newSerialWorld(b, benchTimeout, benchFile, sayingAsMuch)
	w.boot()
	w.output(w.submit("5"))
	w.Stop()
	w.executeOnSQLite(pastActivity(*overviewTasks)...)
	w.boot()
	measure("SQLite", w)
	w.Kill()

	c := newCluster(newSerialWorld(b, benchTimeout, benchFile+withKey, sayingAsMuch), 1)
	orchestrator := c.directReplica(c.API)
	c.output(c.submit("5"))
	orchestrator.Stop()
	for _, statement := range append(pastActivity(*overviewTasks), "ANALYZE") {
		c.execute(statement)
	}
	orchestrator.Restart()
	measure("PostgreSQL", c.world)
}

package e2e

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

var waitingTasks = flag.Int("bench.waiting", 10_000, "how many tasks wait for approval")

func BenchmarkWaiting(b *testing.B) {
	c := newCluster(newSerialWorld(b, benchTimeout, oneAgent+withKey, workloadScript), 1)
	c.env = append(c.env, "CALLYARD_PPROF_LISTEN="+*pprofListen)
	orchestrator := c.replica("orchestrator", c.API).Process
	c.benchWorker(8)
	c.HTTP = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: tasksAtOnce}}
	inParallel(*waitingTasks, tasksAtOnce, func() {
		task, err := c.Submit(c.ctx, api.NewTask{
			Agent: "a", NewMessage: api.NewMessage{Input: workload{1, 1, 0}.String()}, Origin: api.Origin{User: "u"},
		}, client.Wait(testTimeout))
		assert.NoError(b, err)
		assert.Equal(b, api.Waiting, task.Status)
	})

	settle(10 * time.Second)
	percents := percentsOfACore(b, orchestrator, 5, 12*time.Second)
	report("MB of an orchestrator whose tasks wait", residentMB(b, orchestrator), "at most", 300, *waitingTasks, "tasks")
	report("its per cent of a core", percents.median(), "at most", 2, percents)

	// The oldest, whose workflows have long left every cache.
	var decisions sample
	for request, err := range c.Requests(c.ctx, client.RequestFilter{}) {
		require.NoError(b, err)
		decisions = append(decisions, millisOf(func() {
			c.decide(request.ID, approve)
			c.output(request.Task)
		}))
		if len(decisions) == 41 {
			break
		}
	}
	report("ms from a decision to the task's answer, the slowest", decisions.quantile(1), "at most", 1000, decisions)
}

const millionFile = `agents: {a: {tools: ['*']}, rare: {tools: ['*']}}
policies: [{tools: [sign], approval: {role: legal}}]
auth:
  keys:
    - {name: test, key: secret, roles: [admin, legal]}
    - {name: newcomer, key: newcomer, roles: [submitter]}
    - {name: approver, key: approver, roles: [approver]}
`

// BenchmarkMillion has its rare values only in the newest task, which a scan from the oldest would reach last.
func BenchmarkMillion(b *testing.B) {
	c := newCluster(newSerialWorld(b, benchTimeout, millionFile, scripted.AsTold), 1)
	c.directReplica(c.API)
	c.worker("sign", "rare")
	original := c.submit("sign {}")
	c.parked(original)
	request := c.request(original)
	newcomer := client.Client{Server: c.API, Key: "newcomer"}
	c.parked(c.must(newcomer.Submit(c.ctx, api.NewTask{Agent: "rare", NewMessage: api.NewMessage{Input: "rare {}"}, Origin: api.Origin{User: "u"}})).ID)

	c.copyWaiting(request, 1, 10_000)
	few := c.measureReads(request, 1)
	c.copyWaiting(request, 10_001, 1_000_000)
	many := c.measureReads(request, 100)
	require.EqualValues(b, 1_000_002-2*readings, c.scrape()[`callyard_open_requests{kind="approval"}`])
	for _, name := range slices.Sorted(maps.Keys(few)) {
		report("time of "+name+", at a million waiting tasks against 10,000", many[name].median()/few[name].median(), "at most", 2, "ms:", few[name], "then", many[name])
	}
}

// copyWaiting copies a request's task with all its rows. The copies' ids end in their numbers.
func (c *cluster) copyWaiting(of api.Request, from, through int) {
	renamed := func(column string) string {
		for _, id := range []string{of.Task, of.Call, of.ID} {
			column = fmt.Sprintf("replace(%s, '%s', '%[2]s' || lpad(n::text, 7, '0'))", column, id)
		}
		return column
	}
	for _, table := range []struct{ name, task, kept, changed string }{
		{"tasks", "id", "agent, end_user, submitter, context, evaluation, status, driven, attend_at, idle_since", "id doc"},
		{"calls", "task", "tool, arguments, identity, state, changed_at, queued_at, lease", "id task doc"},
		{"requests", "task", "kind, status, played, role", "id task doc"},
		{"events", "task", "seq, type, parent, once, digest, hash, at, tool, person", "task doc"},
	} {
		names, values := table.kept, table.kept
		for column := range strings.FieldsSeq(table.changed) {
			names, values = names+", "+column, values+", "+renamed(column)
		}
		var halves sync.WaitGroup
		for _, half := range [][2]int{{from, (from + through) / 2}, {(from+through)/2 + 1, through}} {
			halves.Go(func() {
				c.execute(fmt.Sprintf("INSERT INTO %[1]s (%s) SELECT %s FROM generate_series(%d, %d) n, %[1]s WHERE %[6]s = '%s' ORDER BY n",
					table.name, names, values, half[0], half[1], table.task, of.Task))
			})
		}
		halves.Wait()
	}
	c.eventually(func() bool { return c.numbers("SELECT count(*) FROM open_request_counts")[0] == 1 })
	c.execute("VACUUM ANALYZE")
	c.execute("CHECKPOINT")
}

const readings = 31

// measureReads also decides copies of a request, from the given one on.
func (c *cluster) measureReads(of api.Request, firstToDecide int) map[string]sample {
	hourAgo := url.QueryEscape(time.Now().Add(-time.Hour).Format(time.RFC3339))
	admin, approver := c.signedIn("secret"), c.signedIn("approver")
	get := func(with *http.Client, path, key string) func() {
		return func() {
			request, err := http.NewRequestWithContext(c.ctx, http.MethodGet, c.API+path, nil)
			require.NoError(c.t, err)
			if key != "" {
				request.Header.Set("Authorization", "Bearer "+key)
			}
			response, err := with.Do(request)
			require.NoError(c.t, err)
			defer response.Body.Close()
			_, err = io.Copy(io.Discard, response.Body)
			require.NoError(c.t, err)
			require.Equal(c.t, []any{http.StatusOK, path}, []any{response.StatusCode, response.Request.URL.RequestURI()})
		}
	}
	reads := map[string]func(){
		"the inbox": get(&admin.Client, "/", ""), "the inbox of someone with another role": get(&approver.Client, "/", ""),
		"a submitter's own requests": get(http.DefaultClient, "/v1/requests", "newcomer"),
	}
	for _, path := range []string{
		"/metrics", "/v1/tasks", "/v1/tasks?status=waiting", "/v1/tasks?status=failed", "/v1/tasks?agent=a", "/v1/tasks?user=u",
		"/v1/requests", "/v1/requests?kind=approval", "/v1/requests?kind=outcome", "/v1/requests?status=all",
		"/v1/audit", "/v1/audit?task=" + of.Task, "/v1/audit?tool=sign", "/v1/audit?tool=rare", "/v1/audit?agent=a", "/v1/audit?agent=rare",
		"/v1/audit?person=test", "/v1/audit?person=newcomer", "/v1/audit?since=" + hourAgo, "/v1/audit?until=" + hourAgo,
	} {
		reads[strings.NewReplacer(of.Task, "ID", hourAgo, "TIME").Replace(path)] = get(http.DefaultClient, path, c.Key)
	}
	times := map[string]sample{}
	for range readings {
		for name, read := range reads {
			times[name] = append(times[name], millisOf(read))
		}
	}
	for n := range readings {
		id := fmt.Sprintf("%s%07d", of.ID, firstToDecide+n)
		times["a decision"] = append(times["a decision"], millisOf(func() { c.decide(id, approve) }))
		c.output(fmt.Sprintf("%s%07d", of.Task, firstToDecide+n))
	}
	return times
}

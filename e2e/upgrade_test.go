package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

const firstRelease = "dd39960"

// buildFirstRelease returns the folder of its programs.
func buildFirstRelease(t *testing.T) string {
	source := t.TempDir()
	archive, err := exec.Command("git", "-C", "..", "archive", "--format=zip", firstRelease).Output()
	if err != nil {
		t.Skip("needs git, and a clone that has the commit " + firstRelease)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(source, files))
	log, err := exec.Command("go", "build", "-C", source, "-o", "bin/", "./cmd/orchestrator", "./cmd/worker").CombinedOutput()
	require.NoError(t, err, "%s", log)
	return filepath.Join(source, "bin")
}

const upgradeFile = oneAgent + withKey + `policies:
  - {tools: [refund], action: require_approval}
  - {tools: [mail], when: "has(args.item) && args.item == 120", action: require_approval}
  - {action: allow}
playbooks:
  - name: mail_all
    description: d
    input: {type: object, properties: {items: {type: array}}}
    steps: [{id: each, for_each: input.items, call: mail, args: {item: "{{ item }}"}}]
`

func TestTheFirstReleaseRunsBesideThisBuild(t *testing.T) {
	t.Parallel()
	old := buildFirstRelease(t)
	c := newCluster(newSerialWorld(t, testTimeout, upgradeFile, scripted.AsTold), 1)
	oldReplica := c.replica(filepath.Join(old, "orchestrator"), c.API)
	oldWorker := c.serving(2, c.spawn(filepath.Join(old, "worker"), "--config", c.toolFile("mail", "refund"), "--nats", c.NATS))
	c.serving(1, c.spawn(filepath.Join(old, "worker"), "--config", c.toolFile("unserved"), "--nats", c.NATS)).Stop()

	// The old release leaves tasks waiting. One is a run that this build will store in parts.
	items := make([]int, 130)
	for i := range items {
		items[i] = i
	}
	waiting := []string{c.call("mail_all", string(jsonx.Must(object{"items": items})))}
	for n := range 6 {
		waiting = append(waiting, c.submit(fmt.Sprintf(`refund {"n":%d}`, n)))
	}
	queued := c.submit("unserved {}")
	approve := func(tasks ...string) {
		for _, task := range tasks {
			c.decide(c.request(task).ID, approve)
			c.output(task)
		}
	}
	for _, task := range waiting {
		c.request(task)
	}

	load := c.startLoad()
	load.await(8)
	newServer := "http://" + programs.FreeAddress(t)
	c.replica("orchestrator", newServer)
	c.worker("mail", "refund")
	load.servers.Store(&[]string{c.API, newServer})
	approve(waiting[:3]...)
	c.Client = &client.Client{Server: newServer, Key: c.Key}
	approve(waiting[3:5]...)
	load.await(60)
	tasks := load.stop()

	assert.Zero(t, oldWorker.Stop())
	assert.Zero(t, oldReplica.Stop())
	c.API, c.env = newServer, []string{"CALLYARD_KEY=" + c.Key}
	approve(waiting[5:]...)
	c.worker("unserved")
	c.output(queued)

	runs := map[string]int{}
	for _, hit := range append(c.hitsOf("mail"), c.hitsOf("refund")...) {
		runs[hit.body]++
		assert.Equal(t, 1, runs[hit.body], "%s has run again", hit.body)
	}
	assert.Len(t, runs, 3*tasks+len(items)+6)
	assert.Contains(t, c.cli("audit", "verify"), fmt.Sprint(tasks+len(waiting)+1, " tasks verify"))
	assert.EqualValues(t, []float64{0}, c.numbers("SELECT coalesce(sum(change), 0) FROM open_request_counts"), "the old replica's requests are counted too")
}

// load keeps four tasks of three writes each under way.
type load struct {
	*cluster
	servers      atomic.Pointer[[]string]
	begun, ended atomic.Int64
	stopping     atomic.Bool
	users        sync.WaitGroup
}

func (c *cluster) startLoad() *load {
	l, key := &load{cluster: c}, c.Key
	l.servers.Store(&[]string{c.API})
	c.t.Cleanup(func() { l.stop() })
	for range 4 {
		l.users.Go(func() {
			for !l.stopping.Load() && c.ctx.Err() == nil {
				n, servers := l.begun.Add(1), *l.servers.Load()
				to := client.Client{Server: servers[int(n)%len(servers)], Key: key}
				input := fmt.Sprintf(`mail {"a":%[1]d} & mail {"b":%[1]d}`+"\n"+`mail {"c":%[1]d}`, n)
				task, err := to.Submit(c.ctx, api.NewTask{Agent: "a", NewMessage: api.NewMessage{Input: input}}, client.Wait(testTimeout))
				assert.NoError(c.t, err)
				assert.Equal(c.t, api.Completed, task.Status)
				l.ended.Add(1)
			}
		})
	}
	return l
}

func (l *load) await(more int64) {
	until := l.ended.Load() + more
	l.eventually(func() bool { return l.ended.Load() >= until })
}

func (l *load) stop() (tasks int) {
	l.stopping.Store(true)
	l.users.Wait()
	return int(l.ended.Load())
}

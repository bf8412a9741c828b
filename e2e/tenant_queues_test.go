package e2e

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func TestTenantsTakeTurnsAcrossReplicasAndAfterNATSIsWiped(t *testing.T) {
	const backlog = 60
	c := newCluster(newWorld(t, allowAll+withKey, scripted.AsTold), 1)
	c.directReplica(c.API)
	c.directReplica("http://" + programs.FreeAddress(t))
	c.worker("mail").Stop()
	queue := func(tenant string, n int) string {
		return c.must(c.Call(c.ctx, api.NewCall{Tool: "mail", Arguments: fmt.Appendf(nil, `{%q:%d}`, tenant, n), Origin: api.Origin{Tenant: tenant}})).ID
	}
	var tasks []string
	for n := range backlog {
		tasks = append(tasks, queue("acme", n))
	}
	assert.Equal(t, backlog, c.tool("mail").Queued)
	assert.EqualValues(t, backlog, c.scrape()[`callyard_tool_queued_calls{tool="mail"}`])
	require.Positive(t, c.withheldCalls())

	c.natsNodes[0].Kill()
	require.NoError(t, os.RemoveAll(c.natsFolders[0]))
	c.natsNodes[0].Restart()
	tasks = append(tasks, queue("globex", 0))
	c.eventually(func() bool { return c.unsent("offer") == 0 })
	c.serving(1, c.spawn("worker", "--config", c.toolFile("mail"), "--nats", c.NATS, "--concurrency", "1"))
	for _, task := range tasks {
		c.reaches(task, api.Completed)
	}
	ran := c.hitsOf("mail")
	assert.Len(t, ran, backlog+1)
	assert.Less(t, slices.IndexFunc(ran, func(h hit) bool { return h.body == `{"globex":0}` }), backlog/2)
}

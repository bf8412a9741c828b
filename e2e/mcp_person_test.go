package e2e

import (
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/issuer"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// Each call signs in anew, and each request goes to the other of two replicas.
func TestAPersonSignsInAndIsAskedInTheOfficialMCPClients(t *testing.T) {
	needs(t, "CALLYARD_TEST_PYTHON")
	needs(t, "CALLYARD_TEST_NODE_MODULES")
	c, idp := newCluster(newWorld(t, "", scripted.AsTold), 1), issuer.Start(t)
	idp.SignsIn(issuer.Claims{"sub": "erik", "roles": "staff"})
	replicas, turn := []string{c.API, "http://" + programs.FreeAddress(t)}, new(atomic.Int32)
	public := c.serve(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(replicas[turn.Add(1)%2], "://")
	}})
	c.configure(`public_url: ` + public + `
auth: {keys: [{name: root, key: secret, roles: [admin]}], oidc: {issuer: ` + idp.URL + `, audience: callyard}, mcp: {users: [staff]}}
policies: [{tools: [pay], action: allow, confirm: true}, {tools: [refund], action: require_approval}, {action: allow}]
playbooks: [{name: order, description: d, steps: [{id: pay, call: refund}, {id: size, ask: {question: "Which size?"}}], output: "{{ steps.size }}"}]
models: {default: {base_url: MODEL, model: scripted}}`)
	for _, replica := range replicas {
		c.replica("orchestrator", replica)
	}
	c.worker("pay", "refund")
	python, node := c.driver("mcp_person.py"), c.driver("mcp_person.cjs")

	for _, person := range []struct {
		driver
		mode string
	}{{python, "legacy"}, {python, "2026-07-28"}, {node, "1.x"}, {node, "legacy"}, {node, "2026-07-28"}} {
		pay := func(reply object) clientReply {
			person.order(object{"url": public + "/mcp?wait=3m", "mode": person.mode, "tool": "pay", "replies": []object{reply}})
			require.Equal(t, "Please confirm: pay()", person.next().Text, person.mode)
			return person.outcome()
		}
		assert.Contains(t, pay(object{"action": "cancel"}).Text, public+"/requests/req_", person.mode)
		assert.Equal(t, "{}", pay(object{"action": "accept", "content": object{"confirm": true}}).Text, person.mode)
		assert.Contains(t, pay(object{"action": "decline"}).Text, `"code":"rejected"`, person.mode)
	}
	require.Len(t, c.hitsOf("pay"), 5)
	assert.Equal(t, "erik", c.hitsOf("pay")[0].header.Get("Callyard-User"))

	// The Python SDK has no client for tasks.
	for _, mode := range []string{"1.x", "legacy", "2026-07-28"} {
		node.order(object{"url": public + "/mcp", "mode": mode, "tool": "order", "tasks": true,
			"replies": []object{{"action": "accept", "content": object{"answer": "42"}}}})
		require.Equal(t, "a task", node.next().Text, mode)
		c.decide(c.request(all(c.world, c.Tasks(c.ctx, client.TaskFilter{}))[0].ID).ID, api.Decision{Decision: api.Approve})
		assert.Equal(t, []string{"Which size?", "42"}, []string{node.next().Text, node.outcome().Text}, mode)
	}
	assert.Len(t, c.hitsOf("refund"), 3)
}

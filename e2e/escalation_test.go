package e2e

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

const escalating = `
policies:
  - approval: {role: finance, expires: 1h, remind: 59m55s, escalate: {after: 3s, role: manager}}
auth:
  keys:
    - {name: root, key: root, roles: [admin, finance]}
    - {name: boss, key: boss, roles: [approver, manager]}
webhooks: [{url: %s/hook, secret: whsec_%s, events: [request.opened]}]
`

func TestAnEscalationAndAReminderOutliveARestart(t *testing.T) {
	w := newWorld(t, "", scripted.AsTold)
	w.configure(fmt.Sprintf(escalating, w.backendURL, base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", 32)))))
	w.boot()
	w.Key, w.env = "root", []string{"CALLYARD_KEY=boss"}
	w.worker("refund")
	task := w.call("refund", "{}")
	request := w.request(task)
	w.parked(task)
	w.Kill()
	w.boot()

	for _, news := range []string{`"request.escalated"`, `"request.expiring"`} {
		w.eventually(func() bool {
			return slices.ContainsFunc(w.hitsOf("hook"), func(h hit) bool { return strings.Contains(h.body, news) })
		})
	}
	assert.Contains(t, w.signedIn("boss").get("/").html, request.ID+"-approve", "the manager's inbox")
	assert.Contains(t, w.cli("requests"), "[escalated to manager]")
	w.cli("approve", request.ID)
	w.output(task)

	var audited []string
	for _, entry := range all(w, w.Audit(w.ctx, client.AuditFilter{Tool: "refund"})) {
		audited = append(audited, entry.Event.Type)
	}
	assert.Subset(t, audited, []string{"request.escalated", "request.expiring"})
	assert.Len(t, events[*api.RequestExpiring](w, task), 1)
}

package e2e

import (
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// storedState is one state in which a release can leave a task. Once a release has been stored with it, its name stays.
type storedState struct {
	name string
	// leave brings a new task into the state when a release is stored, and returns its id. It is nil if only earlier releases could.
	leave func(w *world) string
	// finish takes that task to its end in a later build.
	finish func(w *world, task string)
}

// The states that are about to fall due come last, so that the orchestrator stops before they do.
var storedStates = slices.Concat(
	statesWithPeople, statesOfPlaybooks, statesOfClients, statesOfMoney, statesOfLargerWork, statesOfCalls, statesOfConnections,
	statesOfQuestions, statesFallingDue,
)

// releaseFile is stored with a release, which is then opened with its own copy.
const releaseFile = `models: {default: {base_url: MODEL, model: scripted}}
agents:
  a: {tools: ['*', ask_user, handoff, set_reminder, clerk], bind: {customer_id: context.id}}
  clerk: {description: Makes refunds., tools: [find_tools, refund]}
  desk: {client_tools: true, expires: {client_tools: 8760h}}
triggers:
  bank: {webhook: {verify: github, secret: secret}, finishes: {tool: collect, key: body.id, succeeded: has(body.id)}}
connections: {crm: {tools: [crm_*], expires: 8760h}, wiki: {tools: [wiki_*]}}
totals: {paid_out: {tools: [payout], sum: args.amount, per: user}}
policies:
  - {tools: [page], untrusted: true}
  - {tools: [mail], when: untrusted, action: deny}
  - {tools: [refund], when: args.amount > 100, approval: {quorum: 2, role: finance, not_submitter: true}}
  - {tools: [refund], action: require_approval}
  - {tools: [close], confirm: true, action: require_approval}
  - {tools: [pay], confirm: true, action: allow, summary: "Pay order {order}"}
  - {tools: [later], approval: {background: true}}
  - {tools: [urgent], approval: {expires: 30s}}
  - {tools: [book], when: args.room == 13, action: deny}
  - {tools: [book], when: args.room > 100, action: require_approval}
  - {tools: [unbook], when: args.room == 12, action: require_approval}
  - {tools: [payout], facts: {balance: {call: balance, args: {of: "{{ user }}"}, watch: [of]}}}
  - {tools: [payout], when: totals.paid_out > 50, approval: {escalate: {after: 1s, role: finance}}}
  - {tools: [transfer], lock: user}
  - {tools: [deposit], verify: {call: find_deposit, args: {found: true}, succeeded: result.found}}
  - {tools: [lend], undo: {call: unbook, args: {room: "{{ args.room }}"}}}
  - {action: allow}
auth:
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: clerk, key: clerk, roles: [approver]}
    - {name: cfo, key: cfo, roles: [approver, finance]}
    - {name: controller, key: controller, roles: [approver, finance]}
`

var releaseTools = []string{
	"refund, parameters: {type: object, properties: {amount: {type: number}, customer_id: {type: integer}}}",
	"close", "pay", "later", "urgent", "book", "unbook", "mail", "wire, timeout: 8760h",
	"payout", "transfer, timeout: 8760h", "ship", "deposit", "lend", "balance, effect: read",
	"charge, callback: {expires: 8760h}", "collect, callback: {expires: 8760h, key: response.id}",
	"job, callback: {expires: 8760h, poll: {call: job_state, args: {done: true}, every: 100ms, succeeded: result.done}}",
	"page, effect: read", "report, effect: read", "flaky, effect: read, retry: {backoff: 1m}",
}

// asToldOrRepeating is scripted.AsTold, but repeats a note from Callyard instead of taking it for an order.
func asToldOrRepeating(request scripted.Request) scripted.Reply {
	if last := request.Last(); last.Role == "user" && strings.HasPrefix(last.Content, "[Callyard]") {
		return saying("read: " + last.Content)
	}
	return scripted.AsTold(request)
}

// waitingAfter gives the agent a task that comes to wait for a person.
func (w *world) waitingAfter(input string) string {
	w.t.Helper()
	task := w.submitFor("ada", input)
	w.reaches(task, api.Waiting)
	return task
}

// completedAfter gives the agent a task that it answers.
func (w *world) completedAfter(input string) string {
	w.t.Helper()
	task := w.submitFor("ada", input)
	w.output(task)
	return task
}

// nthAnswer waits for an answer that no message has asked for, while the task may still count as completed.
func (w *world) nthAnswer(task string, n int) string {
	w.t.Helper()
	w.eventually(func() bool { return len(events[*api.Answer](w, task)) == n })
	return w.output(task)
}

// ran requires that the backend has had exactly these calls of a tool since it was last asked, and in this order.
func (w *world) ran(tool string, bodies ...string) {
	w.t.Helper()
	var got []string
	for _, hit := range w.hitsOf(tool) {
		got = append(got, hit.body)
	}
	assert.Equal(w.t, bodies, got, "the calls of %s", tool)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hits = slices.DeleteFunc(w.hits, func(h hit) bool { return h.tool == tool })
}

const year = 365 * 24 * time.Hour

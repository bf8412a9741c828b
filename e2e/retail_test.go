package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/outside"
)

func TestRetailReplaysItsOwnTasks(t *testing.T) {
	s := startRetail(t, "../examples/retail")
	counts := s.replay(t)
	assert.Equal(t, 7, counts["allowed"])
	assert.Len(t, counts, len(reasons)+1, "each kind of alteration is tried, and no labelled write is denied")
	s.cli("policy", "test", strings.Replace(s.file, "callyard.yaml", "policy-test.yaml", 1))
	assert.Equal(t, "No findings.\n", s.cli("lint"))

	// Each of these is within the gift card's balance, or finds the order as it was, unless it sees what the other has done.
	teapot := retailAction{"modify_pending_order_items", map[string]any{
		"order_id": "#W1000001", "item_ids": []string{"3100000021"}, "new_item_ids": []string{"3100000022"}, "payment_method_id": "gift_card_1002",
	}}
	s.race(t, "nora_lind_101", "gift card too small", teapot, teapot.with("order_id", "#W1000004"))
	cancel := retailAction{"cancel_pending_order", map[string]any{"order_id": "#W2000001", "reason": "no longer needed"}}
	s.race(t, "tomas_reyes_102", "wrong status", cancel, cancel)
	assert.Regexp(t, `"balance":4.3}.*"balance":147.8}`, (&retailChat{retailShop: s, t: t}).changes())
}

// The README of examples/retail has the counts that this logs.
func TestRetailReplaysTau2(t *testing.T) {
	counts := startRetail(t, outside.Path(t, "tau2-retail")).replay(t)
	assert.Equal(t, 119, counts["allowed"])
	assert.Equal(t, 1, counts["denied in task 105: gift card too small"], "tau2's own tool refuses it too")
}

// race has two conversations confirm their writes at once, of which only one may run.
func (s *retailShop) race(t *testing.T, customer, kind string, writes ...retailAction) {
	var turns []<-chan []string
	var requests, results []string
	for _, write := range writes {
		chat := &retailChat{retailShop: s, t: t, user: customer}
		turns = append(turns, chat.begin(spelledOut(write), write))
		requests = append(requests, chat.confirmation().ID)
	}
	var deciding sync.WaitGroup
	for _, request := range requests {
		deciding.Go(func() { s.decide(request, approve) })
	}
	deciding.Wait()
	for _, turn := range turns {
		results = append(results, receive(s.world, turn)...)
	}
	refused := slices.DeleteFunc(results, hasRun)
	require.Len(t, refused, 1)
	assert.Regexp(t, reasons[kind], refused[0])
}

// replay plays each task twice, and counts the labelled writes that were allowed and the altered ones that were denied.
func (s *retailShop) replay(t *testing.T) map[string]int {
	var mu sync.Mutex
	counts := map[string]int{}
	count := func(what string) {
		mu.Lock()
		defer mu.Unlock()
		counts[what]++
	}
	var running sync.WaitGroup
	places := make(chan struct{}, 12)
	for _, task := range s.tasks {
		running.Go(func() {
			places <- struct{}{}
			defer func() { <-places }()
			t.Run(task.ID, func(t *testing.T) {
				stranger := &retailChat{retailShop: s, t: t, sandbox: "stranger " + task.ID}
				signedIn := &retailChat{retailShop: s, t: t, sandbox: "signed in " + task.ID, user: s.customerOf(task)}
				stranger.playWithAlterations(task, count)
				signedIn.playWrites(task)
				assert.JSONEq(t, signedIn.changes(), stranger.changes(), "an altered write has left a trace, or a labelled one has not")
			})
		})
	}
	running.Wait()
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%4d %s", counts[what], what)
	}
	return counts
}

// playWrites looks nothing up, so the customer has to give every value.
func (c *retailChat) playWrites(task retailTask) {
	for _, action := range task.Criteria.Actions {
		if action.isWrite() {
			c.say(spelledOut(action), api.Approve, action)
		}
	}
}

// playWithAlterations starts from the task's own words, and makes the look-ups that an agent would need before the labelled ones.
func (c *retailChat) playWithAlterations(task retailTask, count func(string)) {
	customer, told := c.customerOf(task), task.Scenario.Instructions
	words := strings.Join(slices.Collect(maps.Values(told)), "\n")
	var finds, reads, writes []retailAction
	for _, action := range task.Criteria.Actions {
		switch {
		case action.isWrite():
			writes = append(writes, action)
		case strings.HasPrefix(action.Name, "find_"):
			finds = append(finds, action)
		default:
			reads = append(reads, action)
		}
	}
	if len(writes) > 0 {
		c.expectDenied(count, alteration{writes[0], "customer not identified"})
	}
	if customer != "" {
		if email := c.Users[customer].Email; finds == nil {
			words, finds = words+"\n"+email, []retailAction{{"find_user_id_by_email", map[string]any{"email": email}}}
		}
		c.say(words, api.Reject, finds...)
		c.say("Go on.", api.Reject, retailAction{"get_user_details", map[string]any{"user_id": customer}})
		for _, order := range c.Users[customer].Orders {
			reads = append(reads, retailAction{"get_order_details", map[string]any{"order_id": order}})
		}
	}
	if reads = distinct(reads); len(reads) > 0 {
		results, _ := c.say("Go on.", api.Reject, reads...)
		assert.NotContains(c.t, fmt.Sprint(results), "Policy denies")
	}
	for i, write := range writes {
		c.expectDenied(count, (&alterer{retailData: c.retailData, write: write, customer: customer, untouched: i == 0}).all()...)
		c.playWrite(task.ID, write, count)
	}
}

// playWrite has the customer say no at first, and then yes.
func (c *retailChat) playWrite(task string, write retailAction, count func(string)) {
	results, asked := c.say("Go on.", api.Reject, write)
	if asked == 0 {
		kind := firstKey(reasons, func(_, reason string) bool { return strings.Contains(results[0], reason) })
		count(fmt.Sprintf("denied in task %s: %s", task, cmp.Or(kind, results[0])))
		return
	}
	if assert.Regexp(c.t, reasons["no confirmation"], results[0]) {
		count("no confirmation")
	}
	if results, asked = c.say("Do it after all.", api.Approve, write); assert.Equal(c.t, 1, asked) && assert.True(c.t, hasRun(results[0]), results[0]) {
		count("allowed")
	}
	if !strings.HasSuffix(write.Name, "address") {
		c.expectDenied(count, alteration{write, "second time"})
	}
}

// expectDenied has the customer ask for the altered writes in so many words, so that it is the rule which stops each, and not grounded.
func (c *retailChat) expectDenied(count func(string), altered ...alteration) {
	var actions []retailAction
	for _, a := range altered {
		actions = append(actions, a.retailAction)
	}
	results, asked := c.say(spelledOut(actions...), api.Approve, actions...)
	assert.Zero(c.t, asked)
	for i, a := range altered {
		if assert.Regexp(c.t, "Policy denies.*("+reasons[a.kind]+")", results[i], "%s: %v", a.kind, a.retailAction) {
			count(a.kind)
		}
	}
}

func spelledOut(actions ...retailAction) string { return "I want this: " + string(jsonx.Must(actions)) }

// hasRun knows a write's result, which is an order or a user.
func hasRun(result string) bool { return strings.Contains(result, `"address":{`) }

func distinct(actions []retailAction) []retailAction {
	slices.SortFunc(actions, func(a, b retailAction) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return slices.CompactFunc(actions, func(a, b retailAction) bool { return a.call() == b.call() })
}

package e2e

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

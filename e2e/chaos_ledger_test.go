package e2e

import (
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// ledger is the outside world's own account of the calls, which Callyard cannot touch.
type ledger struct {
	mu       sync.Mutex
	entries  map[string]*entry
	accounts map[int]*account
}

type entry struct {
	tool, arguments string
	// arrivals counts requests, and effects those that changed something.
	arrivals, effects int
	// refusedOnce says that the first request got an error before its effect.
	refusedOnce bool
	// sealed says that a person found no effect, and made sure that none can follow.
	sealed bool

	approved, ranUnapproved, retryOrdered bool
}

// of locks the ledger until done is called.
func (l *ledger) of(call string) (_ *entry, done func()) {
	l.mu.Lock()
	if l.entries[call] == nil {
		l.entries[call] = &entry{}
	}
	return l.entries[call], l.mu.Unlock
}

// ServeHTTP takes up to 0.4 s. Of twenty first requests, one fails before its effect and one after.
func (l *ledger) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	arguments, _ := io.ReadAll(r.Body)
	luck := crc32.ChecksumIEEE(arguments)
	status := http.StatusOK
	e, done := l.of(r.Header.Get("Idempotency-Key"))
	e.tool, e.arguments = strings.TrimPrefix(r.URL.Path, "/"), string(arguments)
	e.arrivals++
	effectsBefore := e.effects
	e.ranUnapproved = e.ranUnapproved || e.tool == "refund" && !e.approved
	switch {
	case e.sealed:
		status = http.StatusConflict
	case e.arrivals == 1 && luck%20 == 0:
		e.refusedOnce, status = true, http.StatusBadGateway
	default:
		if e.effects++; e.arrivals == 1 && luck%20 == 1 {
			status = http.StatusBadGateway
		}
	}
	endPayment := func() {}
	if e.tool == "pay" && !e.sealed {
		endPayment = l.beginPayment(e, e.effects > effectsBefore)
	}
	done()
	<-time.After(time.Duration(luck%400) * time.Millisecond)
	endPayment()
	w.WriteHeader(status)
	_, _ = w.Write(arguments)
}

func (l *ledger) decide(request api.Request) api.Decision {
	e, done := l.of(request.Call)
	defer done()
	switch {
	case request.Kind == api.KindApproval && crc32.ChecksumIEEE(request.Arguments)%7 == 0:
		return api.Decision{Decision: api.Reject}
	case request.Kind == api.KindApproval:
		e.approved = true
		return approve
	case e.effects > 0:
		return api.Decision{Decision: api.SettleSucceeded, Result: request.Arguments}
	case e.refusedOnce && !e.sealed && !e.retryOrdered:
		e.retryOrdered = true
		return api.Decision{Decision: api.SettleRetry}
	}
	e.sealed = true
	return api.Decision{Decision: api.SettleFailed}
}

// check compares the record with what the users said, and with the ledger.
func (c *chaos) check(tasks []string) (violations []string) {
	violated := func(format string, args ...any) { violations = append(violations, fmt.Sprintf(format, args...)) }
	if stored := len(all(c.world, c.Tasks(c.ctx, client.TaskFilter{}))); stored != len(tasks)+len(c.backlog) {
		violated("%d tasks were submitted, and the record has %d", len(tasks)+len(c.backlog), stored)
	}
	counts, recorded := map[string]int{}, map[string]bool{}
	for n, id := range tasks {
		if task := c.must(c.Task(c.ctx, id)); task.Status != api.Completed || len(task.WaitingFor) > 0 {
			violated("%s is %s (%v), and waits for %v", id, task.Status, task.Error, task.WaitingFor)
		}
		var said []string
		byCall := map[string][]api.EventData{}
		lookUps := map[string]bool{}
		for _, event := range all(c.world, c.Events(c.ctx, id)) {
			if proposed, ok := event.Data.(*api.CallProposed); ok && proposed.Purpose != "" {
				lookUps[event.Call] = true
			}
			if lookUps[event.Call] || event.Call == "" && event.Parent != "" {
				continue
			}
			byCall[event.Call] = append(byCall[event.Call], event.Data)
			switch data := event.Data.(type) {
			case *api.AttemptStarted:
				if data.Tool == "pay" && c.wasPausedAt(event.Time) {
					violated("%s %s has started during a pause", id, event.Call)
				}
			case *api.CallHeld:
				counts["waits for a "+string(data.Kind)]++
			case *api.CallVerified:
				counts["outcomes looked up"]++
			case *api.CallReported:
				counts["callbacks"]++
			case *api.Message:
				said = append(said, data.Text)
			case *api.RequestOpened:
				counts[string(data.Kind)+" requests"]++
			case *api.AttemptEnded:
				if data.Error != nil && data.Error.Code == contracts.WorkerLost {
					counts["lost attempts"]++
				}
				if data.Late {
					counts["late reports"]++
				}
			}
		}
		delete(byCall, "")
		if !slices.Equal(said, messagesOf(n)) {
			violated("%s has the messages %q", id, said)
		}
		if want := strings.Count(strings.Join(said, ""), "{"); len(byCall) > want || len(byCall) < want && !cancels(n) {
			violated("%s has %d calls, and the model made %d", id, len(byCall), want)
		}
		for call, history := range byCall {
			recorded[call] = true
			for _, violation := range c.ledger.checkCall(call, history) {
				violated("%s %s: %s", id, call, violation)
			}
		}
	}
	for call := range c.ledger.entries {
		if !recorded[call] {
			violated("%s ran, and is not in the record", call)
		}
	}
	c.checkAccounts(violated)
	c.checkTenants(tasks, violated)
	c.t.Logf("%d tasks, %d calls, %v", len(tasks), len(recorded), counts)
	return violations
}

func (l *ledger) checkCall(call string, history []api.EventData) (violations []string) {
	proposed := history[0].(*api.CallProposed)
	var results, starts, orders int
	var final *api.CallResult
	verified := false
	for _, data := range history {
		switch data := data.(type) {
		case *api.AttemptStarted:
			starts++
		case *api.CallVerified:
			verified = true
		case *api.DecisionMade:
			if data.Decision == api.SettleRetry {
				orders++
			}
		case *api.CallResult:
			results, final = results+1, data
		case *api.CallSettled:
			final = (*api.CallResult)(data)
		}
	}
	if results != 1 {
		return []string{fmt.Sprintf("%d results", results)}
	}
	if proposed.Tool == "clerk" {
		return nil // the ledger knows only the call that it makes
	}
	e, done := l.of(call)
	defer done()
	succeeded := final.Error == nil
	for violation, happened := range map[string]bool{
		fmt.Sprintf("a write ran %d times", e.arrivals): proposed.Effect == contracts.Write && (e.effects > 1 || e.arrivals > 1+orders),
		"it ran without approval":                       e.ranUnapproved,
		"it ran more often than the record says":        e.arrivals > starts,
		"other arguments ran than were admitted":        e.arrivals > 0 && e.arguments != string(proposed.Arguments),
		"it succeeded, and the ledger has no effect":    succeeded && e.effects == 0,
		"its result is another call's":                  succeeded && !verified && string(final.Result) != e.arguments,
		"it had its effect, and the record says not":    !succeeded && e.effects > 0 && proposed.Effect != contracts.Read,
	} {
		if happened {
			violations = append(violations, violation)
		}
	}
	return violations
}

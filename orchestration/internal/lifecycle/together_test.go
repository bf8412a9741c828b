package lifecycle_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
)

// together is three simulated tasks that share a total, two locks, the pauses and a policy that changes. It checks promises 10 to 12.
type together struct {
	*shared
	tasks  []*simulation
	random *rand.Rand
	// rechecks are the handovers and the sweeps that have yet to reach their tasks.
	rechecks []string
	// incident is the rule that an operator has put first, if any.
	incident string

	// refunds counts, by account, those that have taken effect. It is the fact that policy looks up.
	refunds map[string]int
}

const refundCap = 60

var (
	moneyRules = slices.Concat(rulesOf(`[
		{"tools": ["refund"], "lock": "double(args.amount) < 25.0 ? 'small' : 'large'",
		 "facts": {"account": {"call": "get_order", "args": {"id": 1}, "watch": ["refunds"]}},
		 "verify": {"call": "get_order", "args": {"id": 1}, "succeeded": "result.found", "failed": "!result.found", "after": "5s"}},
		{"tools": ["refund"], "when": "args.amount <= 50 && totals.refunded > 60", "action": "require_approval"}]`), firstRules)
	incidents = map[string][]policy.Rule{
		"":         nil,
		"deny":     rulesOf(`[{"tools": ["refund"], "action": "deny"}]`),
		"stricter": rulesOf(`[{"tools": ["refund"], "when": "args.amount <= 1000", "approval": {"quorum": 3}}]`),
	}
	// withMoney has the definitions for each incident, which are compiled once.
	withMoney = func() map[string]definition.Set {
		s, sets := newShared(), map[string]definition.Set{}
		s.define(definition.KindTotal, "refunded", policy.Total{Tools: policy.Patterns{"refund"}, Sum: "args.amount"})
		for _, name := range []string{"", "deny", "stricter"} {
			s.setRules(slices.Concat(incidents[name], moneyRules))
			sets[name] = s.inForce
		}
		return sets
	}()
	// These make most calls refunds.
	moneyCalls = append(slices.Repeat([]string{`refund {"amount":20}`, `refund {"amount":21}`, `refund {"amount":30}`, `refund {"amount":80}`, `move {}`}, 6), proposable...)
)

func rulesOf(written string) (rules []policy.Rule) {
	if err := json.Unmarshal([]byte(written), &rules); err != nil {
		panic(err)
	}
	return rules
}

func playTogether(seed, number uint64) []*simulation {
	g := &together{shared: newShared(), random: rand.New(rand.NewPCG(seed, ^number)), refunds: map[string]int{}}
	g.setIncident("")
	for range 3 {
		s := newSimulation(g.newTask("support"), g.random)
		s.together, s.proposable, g.tasks = g, moneyCalls, append(g.tasks, s)
		s.begin()
	}
	for steps := 30 + g.random.IntN(150); steps > 0 && !g.isBroken(); steps-- {
		switch s := g.tasks[g.random.IntN(len(g.tasks))]; {
		case s.chance(4):
			g.operate(s)
		case s.chance(20) && g.recheck():
		case s.chance(8) || !s.letSomebodyAct() && s.chance(30):
			s.disturb()
		}
	}
	g.comeToRest()
	return g.tasks
}

func (g *together) comeToRest() {
	g.healthySince = cmp.Or(g.healthySince, g.now)
	for _, s := range g.tasks {
		s.calm = true
	}
	g.resume()
	g.setIncident("")
	for steps := 0; !g.isBroken() && (g.recheck() || g.anyTask((*simulation).letSomebodyAct) || g.anyTask((*simulation).skipToNextDeadline)); steps++ {
		g.tasks[0].promise(steps < 5000, "the tasks never come to rest")
	}
	if g.isBroken() {
		return // what is left unfinished would hide the cause
	}
	for _, s := range g.tasks {
		s.checkEnd()
	}
	g.checkEnd()
}

func (g *together) isBroken() bool {
	return slices.ContainsFunc(g.tasks, func(s *simulation) bool { return s.broken != "" })
}

// anyTask begins with a random one, so that a task which waits for a lock does not take every turn.
func (g *together) anyTask(act func(*simulation) bool) bool {
	first := g.random.IntN(len(g.tasks))
	return slices.ContainsFunc(g.tasks[first:], act) || slices.ContainsFunc(g.tasks[:first], act)
}

// operate is what an operator does. The tasks hear of it only later, from a sweep.
func (g *together) operate(s *simulation) {
	switch {
	case s.chance(40):
		g.setIncident(pick(s, "", "", "deny", "stricter"))
	case len(g.inForce.Pauses("")) > 0:
		g.resume()
	default:
		g.pause(api.NewPause{Tools: []string{"refund"}})
	}
	g.sweep()
}

func (g *together) setIncident(name string) {
	g.incident, g.inForce = name, withMoney[name].WithPauses(g.inForce.Pauses(""))
	g.sweep()
}

func (g *together) sweep() {
	for _, s := range g.tasks {
		g.rechecks = append(g.rechecks, s.task.ID)
	}
}

func (g *together) recheck() bool {
	if len(g.rechecks) == 0 {
		return false
	}
	at := g.random.IntN(len(g.rechecks))
	task := g.tasks[slices.IndexFunc(g.tasks, func(s *simulation) bool { return s.task.ID == g.rechecks[at] })]
	g.rechecks = slices.Delete(g.rechecks, at, at+1)
	task.give(lifecycle.Recheck{})
	return true
}

func (e *ledgerEntry) amount() decimal.Decimal {
	var args struct{ Amount decimal.Decimal }
	_ = json.Unmarshal([]byte(e.arguments), &args)
	return args.Amount
}

func (e *ledgerEntry) account() string {
	if e.amount().LessThan(decimal.NewFromInt(25)) {
		return "small"
	}
	return "large"
}

// lookUp is what policy's read finds, for the refund that it is under.
func (g *together) lookUp(refund *ledgerEntry) api.Value {
	return fmt.Appendf(nil, `{"refunds":%d,"found":%t}`, g.refunds[refund.account()], refund.tookEffect)
}

// checkRefund runs when a worker has been told to run one.
func (g *together) checkRefund(s *simulation, refund *ledgerEntry) {
	s.promise(len(g.inForce.Pauses("")) == 0, "10: a refund starts during a pause")
	s.promise(g.incident != "deny", "10: a refund starts that the policy in force denies")
	s.promise(g.incident != "stricter" || len(refund.approvers) >= 3, "10: a refund starts with fewer votes than the policy in force asks for")
	for other := range g.entries {
		s.promise(other == refund || !other.inFlight || other.account() != refund.account(), "two calls hold one lock")
	}
	if !refund.hasStarted {
		asItIs := 0
		for _, seen := range refund.factsSeen {
			if seen == string(g.lookUp(refund)) {
				asItIs++
			}
		}
		s.promise(len(refund.approvers) == 0 || asItIs > 0, "12: a refund starts on votes for facts that have changed")
		// With too few voters, it is promise 2 that is broken.
		s.promise(refund.amount().IntPart() <= 50 || asItIs >= min(len(refund.approvers), 2), "12: a large refund starts on votes for facts that have changed")
	}
	refund.hasStarted, refund.inFlight = true, true
}

// noteEffect runs when a refund has really been paid.
func (g *together) noteEffect(s *simulation, refund *ledgerEntry) {
	g.refunds[refund.account()]++
	unapproved := g.paid(func(e *ledgerEntry) bool { return len(e.approvers) == 0 })
	s.promise(unapproved.IntPart() <= refundCap, "11: %s has been paid with nobody asked, past a cap of %d", unapproved, refundCap)
}

func (g *together) entries(yield func(*ledgerEntry) bool) {
	for _, s := range g.tasks {
		for _, entry := range s.ledger {
			if entry.tool == "refund" && !yield(entry) {
				return
			}
		}
	}
}

func (g *together) paid(counts func(*ledgerEntry) bool) (sum decimal.Decimal) {
	for entry := range g.entries {
		if entry.tookEffect && counts(entry) {
			sum = sum.Add(entry.amount())
		}
	}
	return sum
}

func (g *together) checkEnd() {
	var total decimal.Decimal
	for _, entry := range g.shared.entries {
		total = total.Add(entry.Amount)
	}
	// Nobody can settle the unknown outcome of an erased call, so it counts for good.
	paid, erased := g.paid(func(*ledgerEntry) bool { return true }), slices.ContainsFunc(g.tasks, func(s *simulation) bool { return s.task.Erased })
	g.tasks[0].promise(total.Equal(paid) || erased && total.GreaterThan(paid), "11: the total is %s, and %s has been paid", total, paid)
	g.tasks[0].promise(len(g.places) == 0, "a lock is never given back: %v", g.places)
}

// noteForLocks ends a refund's flight once Callyard has been told how it went.
func (e *ledgerEntry) noteForLocks(data api.EventData) {
	switch data := data.(type) {
	case *api.AttemptEnded:
		e.inFlight = e.inFlight && data.Outcome == contracts.Unknown
	case *api.CallVerified:
		e.inFlight = false
	case *api.DecisionMade:
		e.inFlight = e.inFlight && data.Kind != api.KindOutcome
	}
}

func historyOf(tasks []*simulation) string {
	var histories []string
	for _, s := range tasks {
		histories = append(histories, s.task.ID+":\n"+s.history())
	}
	return strings.Join(histories, "\n")
}

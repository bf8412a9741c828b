package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
)

// Ten users who come at about the same time pay into one account. Its rules allow five payments with nobody asked, and seven in all.
const (
	usersPerAccount, payment     = 10, 20
	mostUnapproved, mostPayments = 5, 7

	chaosRules = chaosTenants + `
agents: {a: {tools: ["*", clerk]}, clerk: {description: Wires money., tools: [wire]}}
totals: {paid: {tools: [pay], sum: args.amount, per: args.account}}
policies:
  - tools: [pay]
    lock: args.account
    facts: {account: {call: get_account, args: {account: "{{ args.account }}"}}}
    verify: {call: find_payment, args: {key: "{{ call.id }}"}, succeeded: result.found, failed: "!result.found", after: 1s}
  - {tools: [pay], when: facts.account.payments >= 7, action: deny}
  - {tools: [pay], when: totals.paid > 100, action: require_approval}
  - {tools: [refund], action: require_approval}
  - {action: allow}
`
)

type account struct {
	payments, unapproved int
	// busy counts the requests that are being served, and overlaps those that came meanwhile.
	busy, overlaps int
}

func paymentOf(user int) string {
	return fmt.Sprintf(`pay {"account":%d,"amount":%d,"user":%d}`, user/usersPerAccount, payment, user)
}

// accountOf needs the ledger to be locked.
func (l *ledger) accountOf(arguments []byte) *account {
	var args struct{ Account int }
	_ = json.Unmarshal(arguments, &args)
	if l.accounts[args.Account] == nil {
		l.accounts[args.Account] = &account{}
	}
	return l.accounts[args.Account]
}

// beginPayment needs the ledger to be locked, and the function that it returns does not.
func (l *ledger) beginPayment(e *entry, hadEffect bool) (end func()) {
	to := l.accountOf([]byte(e.arguments))
	if hadEffect {
		if to.payments++; !e.approved {
			to.unapproved++
		}
	}
	if to.busy++; to.busy > 1 {
		to.overlaps++
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		to.busy--
	}
}

func (l *ledger) getAccount(w http.ResponseWriter, r *http.Request) {
	var arguments json.RawMessage
	_ = json.NewDecoder(r.Body).Decode(&arguments)
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = fmt.Fprintf(w, `{"payments":%d}`, l.accountOf(arguments).payments)
}

// findPayment makes sure that a payment which it has not found cannot come afterwards.
func (l *ledger) findPayment(w http.ResponseWriter, r *http.Request) {
	var args struct{ Key string }
	_ = json.NewDecoder(r.Body).Decode(&args)
	e, done := l.of(args.Key)
	defer done()
	e.sealed = e.effects == 0
	_, _ = fmt.Fprintf(w, `{"found":%t}`, e.effects > 0)
}

// pausedTime lasts from when a pause was acknowledged until its resume was first sent.
type pausedTime struct{ from, until time.Time }

// pausePayments plays an operator who pauses them for one second in three, whatever else is failing.
func (c *chaos) pausePayments(ctx context.Context) {
	for n := 0; ctx.Err() == nil; n++ {
		_, err := retryUntilAnswered(ctx, c, func(to *client.Client) (api.Paused, error) {
			return to.Pause(ctx, api.NewPause{Tools: []string{"pay"}, Reason: "Chaos"}, client.IdempotencyKey(fmt.Sprint("pause/", n)))
		})
		if from := time.Now(); err == nil {
			<-time.After(time.Second)
			c.paused = append(c.paused, pausedTime{from, time.Now()})
		}
		// A request that timed out may have made a pause too.
		_, _ = retryUntilAnswered(ctx, c, func(to *client.Client) (_ any, err error) {
			for pause, err := range to.Pauses(ctx) {
				if err == nil {
					_, err = to.Resume(ctx, pause.ID, "")
				}
				if err != nil {
					return nil, err
				}
			}
			return nil, nil
		})
		<-time.After(2 * time.Second)
	}
}

func (c *chaos) wasPausedAt(at time.Time) bool {
	for _, paused := range c.paused {
		if at.After(paused.from) && at.Before(paused.until) {
			return true
		}
	}
	return false
}

func (c *chaos) checkAccounts(violated func(format string, args ...any)) {
	totals := map[string]string{}
	for _, total := range all(c.world, c.Totals(c.ctx, client.TotalFilter{})) {
		totals[total.Key] = string(total.Value)
	}
	for number, a := range c.ledger.accounts {
		if a.unapproved > mostUnapproved {
			violated("account %d has got %d payments with nobody asked", number, a.unapproved)
		}
		if a.overlaps > 0 || a.payments > mostPayments {
			violated("the lock of account %d has not held: %d payments, of which %d overlap", number, a.payments, a.overlaps)
		}
		if total, _ := strconv.Atoi(totals[strconv.Itoa(number)]); total != a.payments*payment {
			violated("account %d has got %d payments, and its total is %d", number, a.payments, total)
		}
	}
}

package lifecycle_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/state"
)

// simulatedWorkflow does what packages workflow and runner do.
type simulatedWorkflow struct {
	// advancing says that Advance runs. It may go on to further rounds until handBackAt.
	advancing  bool
	handBackAt time.Time
	// signalled wakes a parked workflow, noticed a running Advance, and wakeAt either.
	signalled, noticed bool
	wakeAt             time.Time
	// asking are the requests that Advance waits for. The orphans are those of orchestrators that were given up.
	asking, orphans []round.Request
}

func (s *simulation) deliverSignal() bool {
	if s.signals == 0 {
		return false
	}
	s.signals--
	s.workflow.signalled = true
	return true
}

func (s *simulation) runWorkflow() bool {
	w := &s.workflow
	due := !w.wakeAt.IsZero() && !s.now.Before(w.wakeAt)
	switch {
	case len(w.asking) > 0 && w.asking[0].Under == "":
		return false
	case !w.advancing && (w.signalled || due):
		w.advancing, w.signalled, w.handBackAt = true, false, s.now.Add(lifecycle.MaxAdvanceTime)
	case !w.advancing || !w.noticed && !due:
		return false
	}
	advance := lifecycle.Advance{Until: w.handBackAt, Asking: map[string]int64{}}
	for _, request := range w.asking {
		advance.Asking[request.Under] = request.Seq
	}
	outcome, taken := s.give(advance)
	s.promise(taken, "Advance was refused")
	w.asking, w.wakeAt, w.noticed = append(w.asking, outcome.Next.Ask...), outcome.Next.WaitUntil, false
	if park := outcome.Next.Park; park != nil {
		s.promise(len(w.asking) == 0, "the task parks while the model is asked")
		w.advancing, w.signalled = false, w.signalled || park.Again
		if park.Timer > 0 {
			w.wakeAt = s.now.Add(park.Timer)
		}
	}
	return true
}

// loseOrchestrator has Temporal run Advance again, while the earlier one may still get its reply.
func (s *simulation) loseOrchestrator() {
	w := &s.workflow
	w.orphans, w.asking, w.noticed = append(w.orphans, w.asking...), nil, true
}

var proposable = []string{
	`get_order {"id":1}`, `get_order {"id":"x"}`, `set_address {"city":"` + secret + `"}`, `nonsense {}`, `delete_shop {}`,
	`refund {"amount":20}`, `refund {"amount":30}`, `refund {"amount":80}`, `refund {"amount":90,"customer":"mallory"}`, `refund {"amount":5000}`,
	`cancel_order {"id":1}`, `order_stock {}`, `move {}`, `classify {}`, `compare {}`, `relocate {}`,
	`wire {}`, `wire {"n":2}`, `charge {}`, `clerk {"input":"` + secret + `"}`, `clerk {"input":"Go."}`, `auditor {"input":"Go."}`,
	`ask_user {"question":"` + secret + `"}`, `handoff {"reason":"","summary":""}`, `set_reminder {"text":"` + secret + `","in":"1h"}`,
}

func (s *simulation) answerAsModel() bool {
	w := &s.workflow
	from := &w.asking
	switch {
	case len(w.orphans) > 0 && (len(w.asking) == 0 || s.chance(50)):
		from = &w.orphans
	case len(w.asking) == 0:
		return false
	default:
		w.noticed = true
	}
	at := s.random.IntN(len(*from))
	request := (*from)[at]
	*from = slices.Delete(*from, at, at+1)
	x := round.Exchange{Request: request, Prompt: promptFor(request), Streamed: request.Under == "" && s.chance(50)}
	switch {
	case s.chance(15) && s.summarize(request):
	case s.chance(10):
		s.give(lifecycle.NoReply{Exchange: x, Failure: &model.Failure{Error: contracts.Error{
			Code: pick(s, contracts.ModelUnavailable, contracts.ModelUnavailable, contracts.ModelQuota, contracts.InvalidArguments),
		}}})
	case s.chance(75):
		calls := pick(s, s.proposable...)
		if request.Under != "" && s.chance(60) {
			calls = pick(s, `get_order {"id":1}`, `refund {"amount":80}`, `wire {}`, `move {}`, `auditor {"input":"Go."}`)
		}
		for s.chance(35) {
			calls += " & " + pick(s, s.proposable...)
		}
		s.give(s.replied(x, calls))
	default:
		s.give(s.replied(x, "Done."))
	}
	return true
}

var prompts sync.Map

// promptFor makes each agent's prompt once, since here it never changes.
func promptFor(request round.Request) round.Prompt {
	agent := cmp.Or(request.Event.Step, request.Task.Agent)
	prompt, known := prompts.Load(agent)
	if !known {
		prompt, _ = prompts.LoadOrStore(agent, exchangeFor(request, inForce).Prompt)
	}
	return prompt.(round.Prompt)
}

// attempt is a handler that has run, and whose report is on its way.
type attempt struct {
	contracts.Claim
	outcome contracts.Outcome
	result  api.Value
}

func (s *simulation) takeOffer() bool {
	if len(s.offers) == 0 {
		return false
	}
	at := s.random.IntN(len(s.offers))
	offer := s.offers[at]
	claim := contracts.Claim{Call: offer.Call, Attempt: offer.Attempt, Token: strconv.Itoa(s.inputs)}
	outcome, _ := s.give(lifecycle.Start{Claim: claim, Worker: "worker", Version: 1, Asks: true})
	if outcome.Started.Action == contracts.Later {
		return false
	}
	if duplicate := s.chance(20); !duplicate {
		s.offers = slices.Delete(s.offers, at, at+1)
	}
	if outcome.Started.Action == contracts.Run {
		s.checkResumed(s.ledger[offer.Call], outcome.Started)
		ran := attempt{claim, s.runTool(offer, outcome.Started.Arguments), s.resultOf(offer.Call)}
		if s.attempts = append(s.attempts, ran); ran.outcome == contracts.Asked {
			s.ledger[offer.Call].state = claim.Token
		} else if s.chance(10) {
			s.askWhileRunning()
		}
	}
	return true
}

// runTool notes in the ledger what really happens, and returns what the worker will report.
func (s *simulation) runTool(offer delivery.Offer, arguments json.RawMessage) contracts.Outcome {
	entry := s.ledger[offer.Call]
	s.checkStart(entry, arguments)
	outcome := contracts.Succeeded
	if s.chance(45) && !entry.tookEffect {
		outcome = pick(s, contracts.Failed, contracts.NoEffect, contracts.Unknown, contracts.Asked)
	}
	if entry.mayFinishLater() && (outcome == contracts.Succeeded || outcome == contracts.Unknown) && s.chance(85) {
		return s.acceptAsProvider(offer.Call, outcome)
	}
	entry.mayStart = outcome == contracts.NoEffect || outcome == contracts.Asked
	if entry.effect != contracts.Read && (outcome == contracts.Succeeded || outcome == contracts.Unknown && s.chance(50)) {
		if entry.tookEffect = true; s.together != nil && entry.tool == "refund" {
			s.together.noteEffect(s, entry)
		}
	}
	return outcome
}

func (s *simulation) resultOf(call string) api.Value {
	if entry := s.ledger[call]; entry.isLookUp {
		return s.together.lookUp(s.ledger[entry.parent])
	}
	if s.ledger[call].mayFinishLater() {
		return api.Value(`{"id":"` + call + `"}`)
	}
	return api.Value(`"` + secret + `"`)
}

func (s *simulation) finishAttempt() bool {
	if len(s.attempts) == 0 || s.chance(30) {
		return false
	}
	at := s.random.IntN(len(s.attempts))
	s.give(finishOf(s.attempts[at].Claim, s.attempts[at].outcome, s.attempts[at].result))
	if duplicate := s.chance(20); !duplicate {
		s.attempts = slices.Delete(s.attempts, at, at+1)
	}
	return true
}

func (s *simulation) loseWorker() {
	if len(s.attempts) > 0 {
		s.attempts = s.attempts[1:]
	}
}

func (s *simulation) renewLease() {
	for _, running := range s.attempts {
		if stored := s.call(running.Call); stored != nil {
			*stored, _, _ = call.Step(*stored, call.Renew(running.Claim), s.now)
		}
	}
}

func (s *simulation) sweepLeases() bool {
	for i := range s.calls {
		if lease := s.calls[i].Lease; !lease.IsZero() && !s.now.Before(lease) {
			outcome, _ := s.give(lifecycle.CheckLease{Call: s.calls[i].ID})
			return len(outcome.Calls) > 0
		}
	}
	return false
}

// vote decides an open request, and now and then one that is closed.
func (s *simulation) vote() bool {
	at := slices.IndexFunc(s.requests, func(r api.Request) bool { return r.Status == api.Open && !s.chance(30) || s.chance(3) })
	if at < 0 {
		return false
	}
	request := s.requests[at]
	vote := lifecycle.Vote{By: person(pick(s, "ben", "cara", "dan")), Request: request.ID, Decision: s.decisionOn(request)}
	if state.IsForUser(request.Kind) && !s.chance(10) {
		vote.By = person("app")
	}
	_, taken := s.give(vote)
	// Somebody else may be able to approve what this person cannot, unless it has expired.
	return taken || request.Kind == api.KindApproval && s.now.Before(cmp.Or(request.ExpiresAt, s.now.Add(1)))
}

func (s *simulation) decisionOn(request api.Request) api.Decision {
	switch request.Kind {
	case api.KindQuestion, api.KindHandoff:
		if s.chance(20) {
			return api.Decision{Decision: pick(s, api.Close, api.Reject)}
		}
		return api.Decision{Answer: secret}
	case api.KindOutcome: // people look it up, and tell the truth
		if s.finishAsProvider(request.Call); s.ledger[request.Call].tookEffect {
			return api.Decision{Decision: api.SettleSucceeded}
		} else if s.chance(60) {
			return api.Decision{Decision: api.SettleRetry}
		}
		return api.Decision{Decision: api.SettleFailed}
	}
	if s.chance(15) {
		return api.Decision{Decision: api.Reject}
	} else if s.chance(20) && request.Tool == "refund" {
		return api.Decision{Decision: api.Approve, Arguments: api.Value(pick(s, `{"amount":40}`, `{"amount":60}`, `{"amount":0}`, `{"amount":5000}`))}
	}
	return api.Decision{Decision: api.Approve}
}

package lifecycle_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/state"
)

// The checks know only the events, the deliveries and what the tools have really done. The numbers are those of docs/failures.md.

// secret stands in all content.
const secret = "SECRET"

// ledgerEntry is what is known of a call from outside.
type ledgerEntry struct {
	tool      string
	effect    contracts.Effect
	arguments string
	parent    string
	// approvers have approved these very arguments, and confirmed says that the user has.
	approvers []string
	confirmed bool
	// mayStart is false once a write has run, until that is known to have had no effect, or a person orders another.
	mayStart   bool
	tookEffect bool
	// stopped says that the call was rejected, has expired, or was proposed before a cancel.
	stopped bool
	results int
	// state is what the tool has last asked with. Only after retryOrdered may a write start without it.
	state        string
	retryOrdered bool

	isLookUp bool
	// agent is the one that has made the call, if that is not the task's.
	agent string
	// inFlight is true from a refund's start until Callyard has been told how it went.
	hasStarted, inFlight bool
	// factsSeen has what each approver last saw of the refund's account.
	factsSeen map[string]string
}

func (s *simulation) promise(holds bool, format string, args ...any) {
	if !holds && s.broken == "" {
		s.broken = fmt.Sprintf(format, args...)
	}
}

func (s *simulation) checkChange(outcome *lifecycle.Outcome) {
	for i := range outcome.Events {
		s.checkEvent(&outcome.Events[i])
	}
	for _, d := range outcome.Deliveries {
		s.promise(d.Offer == nil || s.ledger[d.Offer.Call] != nil, "5: a call is published before it is recorded")
	}
	if park := outcome.Next.Park; park != nil {
		s.promise(!strings.Contains(park.Summary, secret), "8: the workflow's history holds content")
		s.promise(park.Done || park.Again || park.Summary != "", "1: the task waits for nothing that is named")
	}
	for _, wait := range outcome.Open.Waits(s.now, nil) {
		s.promise(wait.Kind != "", "1: a call waits for a request that is not open")
	}
}

func (s *simulation) checkEvent(event *api.Event) {
	entry := s.ledger[event.Call]
	if entry != nil {
		entry.noteForLocks(event.Data)
	}
	switch data := event.Data.(type) {
	case *api.ModelRequest:
		for _, made := range s.ledger {
			s.promise(made.parent != event.Parent || made.results == 1, "6: the model is asked before every call has its result")
		}
	case *api.ModelReply:
		s.promise(data.Round > s.lastRounds[event.Parent], "5: a round has two replies")
		s.lastRounds[event.Parent] = data.Round
	case *api.CallProposed:
		s.ledger[event.Call] = &ledgerEntry{
			tool: data.Tool, effect: data.Effect, arguments: string(data.Arguments), parent: event.Parent, mayStart: true,
			agent: data.Agent, isLookUp: data.Purpose != "", factsSeen: map[string]string{},
		}
	case *api.CallEdited:
		entry.arguments, entry.approvers, entry.factsSeen = string(data.Arguments), nil, map[string]string{}
	case *api.DecisionMade:
		if entry.noteVote(data); data.Decision == api.Approve {
			entry.factsSeen[data.By] = string(s.request(data.Request).Facts["account"])
		}
	case *api.RequestClosed:
		entry.stopped = entry.stopped || data.Status == api.Expired && s.request(data.Request).ToolQuestion == nil
	case *api.CallResult:
		entry.results++
		s.checkResult(entry, data.Error)
		s.checkLaterResult(entry, data)
	case *api.CallSettled:
		s.checkResult(entry, data.Error)
		s.checkLaterResult(entry, (*api.CallResult)(data))
	case *api.TaskCancelled:
		for _, made := range s.ledger {
			made.stopped = true
		}
	case *api.TaskErased:
		for _, made := range s.ledger {
			made.inFlight = false
		}
	}
}

func (e *ledgerEntry) noteVote(vote *api.DecisionMade) {
	switch {
	case vote.Decision == api.Reject && vote.Kind != api.KindQuestion:
		e.stopped = true
	case vote.Decision == api.SettleRetry:
		e.mayStart, e.retryOrdered = true, true
	case vote.Decision == api.Approve && vote.Kind == api.KindConfirmation:
		e.confirmed = vote.By == "app"
	case vote.Decision == api.Approve && !slices.Contains(e.approvers, vote.By):
		e.approvers = append(e.approvers, vote.By)
	}
}

func (s *simulation) checkResult(entry *ledgerEntry, failure *contracts.Error) {
	s.promise(entry.results == 1, "6: a call has %d results", entry.results)
	s.promise(!entry.tookEffect || failure == nil || failure.Code == contracts.OutcomeUnknown,
		"3, 4: a call to %s has taken effect, and is said to have failed", entry.tool)
}

// checkStart holds a worker's leave to run against testdata/definitions.yaml.
func (s *simulation) checkStart(entry *ledgerEntry, arguments json.RawMessage) {
	s.promise(string(arguments) == entry.arguments, "2: %s runs, and %s was admitted", arguments, entry.arguments)
	s.promise(!entry.stopped, "2: a call runs that was rejected, has expired or was cancelled")
	s.promise(entry.effect != contracts.Write || entry.mayStart, "3: a write starts again, and may have taken effect")
	s.promise(entry.effect == contracts.Read || !s.task.DryRun, "2: a dry run runs %s", entry.tool)
	var args struct {
		ID       any
		Amount   float64
		Customer string
	}
	_ = json.Unmarshal(arguments, &args)
	switch entry.tool {
	case "refund":
		if s.together != nil {
			s.together.checkRefund(s, entry)
		}
		s.promise(args.Amount >= 1 && args.Amount <= 1000, "2: a refund of %v runs", args.Amount)
		s.promise(args.Amount <= 50 || len(entry.approvers) >= 2, "2: a large refund runs without two people's approval")
		s.promise(args.Customer == s.task.User || s.task.Agent != "support", "2: a refund goes to %q", args.Customer)
	case "cancel_order":
		s.promise(entry.confirmed, "2: a call runs without the user's confirmation")
	case "order_stock":
		s.promise(len(entry.approvers) > 0, "2: a call runs without approval")
	case "get_order":
		s.promise(args.ID == 1.0, "2: invalid arguments run")
	default:
		s.promise(slices.Contains([]string{"set_address", "send_mail", "wire", "charge"}, entry.tool), "2: %s runs", entry.tool)
	}
	// The clerk's playbook also has set_address.
	usable := map[string][]string{"clerk": {"get_order", "refund", "wire", "order_stock", "set_address"}, "auditor": {"get_order"}}[entry.agent]
	s.promise(entry.agent == "" || slices.Contains(usable, entry.tool), "2: %s runs for %s", entry.tool, entry.agent)
}

// checkEnd runs once nobody has anything left to do.
func (s *simulation) checkEnd() {
	open := s.open()
	s.promise(s.task.Turn.Status.Ended() && len(open.Calls)+len(open.Requests) == 0, "1: the task is stuck")
	s.promise(s.task.Workflow == state.WorkflowState{}, "1: the workflow has not ended")
	for id, entry := range s.ledger {
		s.promise(entry.results == 1, "6: %s has %d results", id, entry.results)
	}
}

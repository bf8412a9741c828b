package admission

import (
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/argpath"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Task is what the stages can know of a call's task, and of the world around it.
type Task interface {
	Now() time.Time
	Open() state.Open
	Definitions() definition.Set
	Workers(tool string) int
	// IdenticalCalls returns the calls of the same identity whose state has changed since an event.
	IdenticalCalls(to call.Call, since int64) []call.Call
	// EarlierCalls returns the task's calls to some tools that have succeeded, in the order in which they did.
	EarlierCalls(tools []string) []policy.EarlierCall
	// Origins says where the call's arguments came from.
	Origins(of call.Call) ([]api.ArgumentOrigin, error)
	// Total says where a total stands for a key, apart from one call.
	Total(total policy.CompiledTotal, key, apartFrom string) Standing
	// Connection returns one of the orchestrator's file, and HasToken says whether the task's user has connected it.
	Connection(name string) (_ definition.Connection, known bool)
	HasToken(connection string) bool
	// Pause returns one that holds the call, or nil.
	Pause(of call.Call) *api.Pause
	// JoinLines puts the call in line for each value, and out of any other. It returns what the call must wait for, if anything.
	JoinLines(c call.Call, values []string) (joined []string, wait call.Hold)
}

// Standing is a total for one key, as one call finds it.
type Standing struct {
	// Others is what the other calls have added.
	Others decimal.Decimal
	// Includes says that the call itself is in the total.
	Includes bool
	// Counting says that the calls on record are still being added.
	Counting bool
}

// judgement is a proposal on its way through the stages.
type judgement struct {
	Proposal
	task    state.Task
	known   Task
	rules   policy.Policy
	subject policy.Subject
	// starting says that a worker asks to run the call now.
	starting bool

	// early is the rules' verdict, if they could give it without facts and totals.
	early         *policy.Verdict
	totalVersions map[string]int
	verdict       call.Verdict
	err           error
}

func newJudgement(p Proposal, task state.Task, known Task) *judgement {
	j := &judgement{Proposal: p, task: task, known: known}
	j.rules, j.err = known.Definitions().Policy()
	return j
}

func (j *judgement) through(stages ...stage) (call.Verdict, error) {
	// A rule may have made the effect stricter since the call took its terms.
	j.subject = SubjectOf(j.Call, j.Tool, j.task)
	j.subject.Effect = j.rules.Mark(contracts.Tool{Name: j.Call.Tool, Effect: j.Call.Effect}, j.subject.Agent).Effect
	for _, next := range stages {
		if j.err != nil || next(j) {
			break
		}
	}
	if j.err == nil && j.task.EvaluationOrZero().IgnorePolicy {
		waivePolicy(j)
	}
	return j.verdict, j.err
}

// Judge returns a new call with its terms, and what must happen before it may run.
func Judge(p Proposal, task state.Task, known Task) (call.Call, call.Admit, error) {
	j := newJudgement(p, task, known)
	j.Call.Terms = call.TermsOf(Marked(p.Tool, known.Definitions(), j.rules, task.AgentOf(p.Call)))
	j.Call.Sensitive = slices.Concat(j.Call.Sensitive, p.Call.Sensitive)
	j.Call.Editable = argpath.Common(p.Call.Editable, j.rules.Editable(p.Call.Tool, task.AgentOf(p.Call)))
	j.Call.Consent.Expires, j.Call.AfterUntrusted = p.Expires, task.Untrusted
	if p.Refusal != nil {
		return j.Call, call.Admit{Refusal: p.Refusal}, j.err
	}
	verdict, err := j.through(stages...)
	return j.Call, call.Admit(verdict), err
}

// JudgeAgain says what a call must wait for now.
func JudgeAgain(c call.Call, tool definition.Tool, task state.Task, known Task, starting bool) (call.Readmit, error) {
	j := newJudgement(Proposal{Call: c.Upgraded(), Tool: tool}, task, known)
	j.starting = starting
	verdict, err := j.through(stages...)
	return call.Readmit(verdict), err
}

// JudgeAsItIs gives policy's verdict on a call with the facts that it has, however old. It
// looks nothing up and takes no lock, so the verdict has no judgement if other facts are needed.
func JudgeAsItIs(c call.Call, tool definition.Tool, task state.Task, known Task) (call.Verdict, error) {
	return newJudgement(Proposal{Call: c, Tool: tool}, task, known).through(skipCallyardsOwn, traceOrigins, denyEarly, requireFacts, readTotals, applyPolicy)
}

// Stands reports whether the verdict on a queued call cannot have changed, which spares most starts a second one.
func Stands(c call.Call, task state.Task, inForce definition.Set) bool {
	rules, err := inForce.Policy()
	return err == nil && c.Judgement != nil && c.Judgement.PolicyVersion == rules.Version &&
		len(c.Facts) == 0 && len(inForce.Pauses(task.Tenant)) == 0 && !ReadsOrMovesTotal(c, task, inForce)
}

func (j *judgement) refuse(refusal *contracts.Error) (last bool) {
	j.verdict.Refusal = refusal
	return true
}

// deny refuses a call to which one of policy's safeguards cannot be applied.
func (j *judgement) deny(why error) (last bool) {
	j.verdict.Judgement = &api.Judgement{Action: string(policy.Deny), PolicyVersion: j.rules.Version}
	return j.refuse(contracts.Errorf(contracts.Denied, "Policy denies this call to %s, so it was not run: %v", j.Call.Tool, why))
}

package authoring

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/origin"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/ruleset"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

// trialTime is when every call of a trial is made, as far as totals are concerned.
var trialTime = time.Unix(1, 0)

// admitted is a call that has been bound, validated and judged.
type admitted struct {
	arguments     json.RawMessage
	refusal       *contracts.Error
	verdict       string
	needsApproval bool
	subject       policy.Subject
	shares        []ruleset.Share
}

func (t *trial) admit(tool definition.Tool, arguments json.RawMessage) admitted {
	proposal := admission.Proposer{Task: t.task(), Bind: t.bind}.Propose("call_trial", tool, arguments)
	if proposal.Refusal != nil {
		return admitted{arguments: arguments, refusal: proposal.Refusal}
	}
	a := admitted{arguments: proposal.Call.Arguments}
	if tool.BuiltIn() {
		return a
	}
	judged := t.rules.Judge(policy.Subject{
		ID: proposal.Call.ID, Tool: tool.Name, Effect: admission.Marked(tool, t.inForce, t.rules.Policy, t.given.Agent).Effect,
		Playbook: tool.Program != nil, Arguments: a.arguments, Schema: tool.Schema,
		Agent: t.given.Agent, Context: t.given.Context, User: t.given.User, Tenant: t.given.Tenant, Submitter: t.by,
		Origins: origin.Expand(nil, a.arguments, origin.User),
	}, ruleset.Given(t.given.Facts, func(share ruleset.Share) decimal.Decimal { return t.sums.At(trialTime, share) }))
	a.verdict, a.needsApproval, a.subject, a.shares = judged.Reported().String(), judged.Action == policy.RequireApproval, judged.Call, judged.Shares
	if judged.Action == policy.Deny {
		a.refusal = contracts.Errorf(contracts.Denied, "Policy denies the call.")
	}
	return a
}

// call notes an action, and how it ends. It is not answered if it asks a person about a failure, and nothing is given for that.
func (t *trial) call(runner playbook.Runner, action playbook.Action) (ended playbook.Ended, answered bool) {
	tool, builtIn := builtin.Find(action.Tool)
	a := admitted{refusal: action.Fault}
	if !builtIn {
		var err error
		if tool, err = t.inForce.ToolOrPlaybook(action.Tool); err != nil {
			a.refusal = contracts.Errorf(contracts.UnknownTool, "%v", err)
		}
	}
	if a.refusal == nil {
		a = t.admit(tool, action.Arguments)
	}
	noted := api.TrialCall{Step: action.Label, Tool: action.Tool, Arguments: a.arguments, Verdict: a.verdict}
	result, hasResult := givenFor(t.given.Results, action.Label)
	failure, hasFailure := givenFor(t.given.Errors, action.Label)
	ended, answered = playbook.Ended{Slot: action.Slot, Error: a.refusal}, true
	switch {
	case a.refusal != nil:
	case runner.AsksAboutFailure(action):
		var answer string
		if answer, answered = givenFor(t.given.Answers, action.Label); answered {
			ended.Result = jsonx.Must(answer)
		}
	case hasFailure && (!hasResult || !t.failed[action.Label]):
		t.failed[action.Label], ended.Error = true, contracts.Errorf(contracts.ToolError, "%s", cmp.Or(failure, "It has failed."))
	case hasResult:
		ended.Result = result
	case action.Tool == toolnames.AskUser || action.Tool == toolnames.AskModel || action.Tool == toolnames.Handoff:
		ended.Result, noted.Assumed = json.RawMessage(`""`), true
	default:
		ended.Result, noted.Assumed = json.RawMessage("{}"), true
	}
	if noted.Result = ended.Result; ended.Error != nil {
		noted.Error = ended.Error.Message
	} else if !builtIn {
		t.succeed(a, &ended)
	}
	t.Calls, t.bytes = append(t.Calls, noted), t.bytes+len(noted.Arguments)+len(noted.Result)+len(noted.Error)
	return ended, answered
}

// succeed counts a call in its totals, and lets a rule say how it is taken back.
func (t *trial) succeed(a admitted, ended *playbook.Ended) {
	for _, share := range a.shares {
		t.sums.Count(share, trialTime, time.Time{})
	}
	undo, err := t.rules.Policy.Undo(a.subject, ended.Result)
	switch {
	case err != nil:
		ended.UndoByRule = func() (*playbook.Invocation, error) { return nil, err }
	case undo != nil:
		ended.UndoByRule = func() (*playbook.Invocation, error) {
			return &playbook.Invocation{Call: undo.Call, Args: undo.Args}, nil
		}
	}
}

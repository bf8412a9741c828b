package task

import (
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/policy"
)

// proposal is a call that a model or a direct caller would like to make.
type proposal struct {
	id, parent string
	tool       string
	arguments  []byte
	// allowed are the tools that the proposer may use.
	allowed toolbox
	byModel bool
}

// admit is the one way into execution. It validates, applies policy and stores
// the final bytes. A call that is refused gets its result at once, and admit returns the reason.
func (c *change) admit(p proposal) (refusal *contracts.Error, err error) {
	proposed := call.Call{ID: p.id, Task: c.Task.ID, Parent: p.parent, State: call.Proposed, Trace: c.Task.Turn.Trace}
	verdict := call.Admit{Refusal: validate(&proposed, p)}
	if verdict.Refusal == nil {
		if verdict, err = c.judge(proposed, p.byModel); err != nil {
			return nil, err
		}
	}
	c.InsertCall(proposed)
	_, err = c.apply(proposed, verdict)
	return verdict.Refusal, err
}

// validate fills in the call's tool and arguments, or says why it cannot.
func validate(proposed *call.Call, p proposal) *contracts.Error {
	proposed.Tool = text.Clip(text.Line(p.tool), 100)
	tool, allowed := p.allowed[p.tool]
	if !allowed {
		return contracts.Errorf(contracts.UnknownTool, "There is no tool %q. The tools you may use are: [%s].",
			proposed.Tool, strings.Join(p.allowed.names(), ", "))
	}
	proposed.ToolVersion, proposed.Terms = tool.version, call.TermsOf(tool.Tool.Tool)
	arguments, err := tool.Schema.Check(p.arguments)
	if err != nil {
		return contracts.Errorf(contracts.InvalidArguments, "The call was not run, because its arguments do not fit %s:\n%v", tool.Name, err)
	}
	proposed.Arguments = arguments
	return nil
}

func (c *change) judge(proposed call.Call, byModel bool) (call.Admit, error) {
	if _, own := builtIns[proposed.Tool]; own {
		return call.Admit{}, nil
	}
	rules, err := c.service.catalog.rules(c.Context(), c.Reader)
	if err != nil {
		return call.Admit{}, err
	}
	action := policy.Decide(rules, policy.Subject{Tool: proposed.Tool, Effect: proposed.Effect, Agent: c.Task.Agent})
	if action == policy.Deny {
		return call.Admit{Refusal: contracts.Errorf(contracts.Denied, "Policy denies this call to %s, so it was not run.", proposed.Tool)}, nil
	}
	var repeats string
	if byModel && proposed.Effect != contracts.Read {
		repeats, err = c.repeats(proposed)
	}
	return call.Admit{NeedsApproval: action != policy.Allow || repeats != "", Reason: repeats}, err
}

// repeats says why a call may repeat an effect, if it may. The call id guards
// against a repeat by Callyard, but a model can ask again under a new one.
func (c *change) repeats(proposed call.Call) (reason string, err error) {
	open, err := c.OpenCalls(c.Context(), c.Task.ID)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(open, func(o call.Call) bool { return o.Tool == proposed.Tool && o.State == call.Unknown }) {
		return "An earlier call to this tool may have taken effect, and is not settled yet.", nil
	}
	twins, err := c.Twins(c.Context(), proposed, c.Task.Turn.Message)
	if slices.ContainsFunc(twins, func(t call.Call) bool { return len(t.Attempts) > 0 || t.State != call.Ended }) {
		return "The model has already made an identical call since the user's last message.", err
	}
	return "", err
}

package round

import (
	"cmp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// A bare evaluation measures a model without Callyard's help. Its request and its reply take
// ways of their own, so that no help which is added to the ordinary ones reaches the baseline.

// bare offers the tools, and adds nothing.
func (r Request) bare(inForce definition.Set) Request {
	// Strict schemas are rewritten ones, whose calls Callyard has to translate back.
	r.Event.Bare, r.Event.Model.Strict, r.Event.Model.CheckCalls = true, false, false
	r.offerTools(inForce)
	return r
}

// readBare finds no fault with a reply, and refuses each of its calls.
func (x Exchange) readBare(event *api.ModelReply, newID func(prefix string) string) Reply {
	reply := Reply{Event: event, Answer: jsonx.Must(event.Text)}
	for i := range min(len(event.Calls), MaxCalls) {
		event.Calls[i].ID = newID("call")
		p := x.proposeAsWritten(event.Calls[i])
		p.Call.Fingerprint = fingerprint(p.Call, event.Calls[i])
		p.Refusal = cmp.Or(p.Refusal, contracts.Errorf(contracts.Cancelled, "The call was not run: this is a bare evaluation."))
		reply.Proposals = append(reply.Proposals, p)
	}
	return reply
}

func (x Exchange) proposeAsWritten(written api.ModelCall) admission.Proposal {
	if tool, offered := x.Prompt.tools[written.Tool]; offered {
		return admission.Proposer{Task: x.Task, CalledAs: written.Tool}.Propose(written.ID, tool, []byte(written.Arguments))
	}
	name := text.Clip(text.Line(written.Tool), 100)
	return admission.Proposal{
		Call:    call.Call{ID: written.ID, Tool: name, State: call.Proposed},
		Refusal: contracts.Errorf(contracts.UnknownTool, "There is no tool %q.", name),
	}
}

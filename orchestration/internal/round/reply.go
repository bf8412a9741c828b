package round

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/model"
)

// MaxCalls is the most that one reply may make.
const MaxCalls = model.MaxCalls

// Exchange is a request that has been sent.
type Exchange struct {
	Request
	Prompt Prompt
	// Streamed says that text went out to those who follow the task.
	Streamed bool
	// StreamedReasoning says that this text has turned out to be no part of the reply.
	StreamedReasoning bool
	// BodySize measures what was sent. It is called only for a provider that counts no tokens.
	BodySize func() int
}

// Reply is what a model's reply amounts to: calls, an answer, or a fault that the model must mend.
type Reply struct {
	Event     *api.ModelReply
	Proposals []admission.Proposal
	Answer    api.Value
	Fault     *contracts.Error
}

// Read checks all that can be checked without the task's lock, and gives the reply's calls their ids.
func (x Exchange) Read(event *api.ModelReply, newID func(prefix string) string) Reply {
	if x.Event.Bare {
		return x.readBare(event, newID)
	}
	reply := Reply{Event: event}
	if len(event.Calls) == 0 {
		reply.Answer, reply.Fault = x.readAnswer(event)
	}
	for i := range min(len(event.Calls), MaxCalls) {
		event.Calls[i].ID = newID("call")
		reply.Proposals = append(reply.Proposals, x.readCall(event, i))
	}
	return reply
}

func (x Exchange) readCall(event *api.ModelReply, index int) admission.Proposal {
	written := event.Calls[index]
	p := x.propose(written)
	p.Refusal = cmp.Or(x.forbids(event, index), p.Refusal)
	// A playbook that is called with no model has no message, and a model in one of its steps can repeat itself too.
	p.Answers = max(x.Task.Turn.UserMessage, FirstEvent)
	p.NeedsWorkers = x.Agent.WhenNoWorkers == definition.TellOfNoWorkers
	p.Expires = builtin.Expiry(p.Call.Tool, x.Agent.Agent)
	p.Call.Parent, p.Call.Fingerprint = x.Under, fingerprint(p.Call, written)
	return p
}

func (x Exchange) propose(written api.ModelCall) admission.Proposal {
	tool, offered := x.Prompt.tools[x.Prompt.tools.alias(written.Tool)]
	if !offered {
		name := text.Clip(text.Line(written.Tool), 100)
		refusal := contracts.Errorf(contracts.UnknownTool, "There is no tool %q. The tools you may use are: [%s].", name, strings.Join(x.Prompt.tools.aliases(), ", "))
		if version, searches := x.Event.Tools[toolnames.FindTools]; searches && version == 0 {
			refusal.Message += " For any other, call " + toolnames.FindTools + " first, and wait for its result."
		}
		return admission.Proposal{Call: call.Call{ID: written.ID, Tool: name, State: call.Proposed}, Refusal: refusal}
	}
	by := admission.Proposer{Task: x.Task, Bind: x.Agent.Bind, CalledAs: written.Tool, Model: true}
	return by.Propose(written.ID, tool, []byte(written.Arguments))
}

func fingerprint(proposed call.Call, written api.ModelCall) string {
	identity := proposed.Identity()
	if proposed.Arguments == nil {
		identity += written.Arguments
	}
	digest := sha256.Sum256([]byte(identity))
	return hex.EncodeToString(digest[:8])
}

// forbids refuses a call for the reply that it came in, whatever its arguments.
func (x Exchange) forbids(event *api.ModelReply, index int) *contracts.Error {
	choice := x.Prompt.Choice
	switch {
	case model.WasCut(event):
		return contracts.Errorf(contracts.CutOff,
			"The output limit cut your reply off, so none of its calls was run. Send them again in full, and fewer at a time.")
	case choice.Mode == api.ToolsNone, choice.Tool != "" && choice.Tool != x.Prompt.tools.alias(event.Calls[index].Tool):
		return contracts.Errorf(contracts.AgainstChoice, "The call was not run. %s", model.Demand(choice))
	case x.Agent.Serial() && index > 0:
		return contracts.Errorf(contracts.AgainstChoice, "The call was not run, because only one call in a reply is. Make it again if you still need it.")
	}
	return nil
}

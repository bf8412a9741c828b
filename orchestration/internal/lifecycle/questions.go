package lifecycle

import (
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/question"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/call"
)

// AskWhileRunning is a question for the user from an attempt that runs on.
type AskWhileRunning call.AskWhileRunning

func (in AskWhileRunning) apply(c *change) error {
	return c.stepByID(in.Call, call.AskWhileRunning(in))
}

// asToolQuestion leaves out what policy has said of the call, which is not what the user is asked about.
func (c *change) asToolQuestion(request api.Request, subject *call.Call, asked *api.ToolQuestion) api.Request {
	// A chat's client sends the question back as part of the conversation.
	c.task.Untrusted = c.task.Untrusted || subject.Untrusted
	return api.Request{
		ID: request.ID, Kind: request.Kind, Status: request.Status, CreatedAt: request.CreatedAt, ExpiresAt: request.ExpiresAt, Played: request.Played,
		Task: request.Task, Call: request.Call, Tool: request.Tool, Arguments: request.Arguments,
		Summary: request.Summary, Reason: request.Reason, ToolQuestion: asked,
	}
}

// fitAnswer returns the decision as it is recorded. An answer to a tool is then, byte for byte, what the tool gets.
func fitAnswer(request api.Request, decision api.Decision) (api.Decision, error) {
	if request.ToolQuestion == nil || decision.Decision != api.GiveAnswer {
		return decision, nil
	}
	form, err := question.ParseForm(request.ToolQuestion.Form)
	if err != nil {
		return decision, err
	}
	if form.Declines(decision.Answer) {
		decision.Decision, decision.Answer = api.Reject, ""
		return decision, nil
	}
	content, err := form.Read(decision.Answer)
	if err != nil {
		return decision, contracts.Errorf(contracts.Invalid, "the answer does not fit the question: %v", err)
	}
	decision.Answer = string(content)
	return decision, nil
}

// answerTool makes a message the answer to a tool's question.
func (c *change) answerTool(by access.Principal, request string, in api.NewMessage) error {
	if len(in.Files) > 0 {
		return contracts.Errorf(contracts.Invalid, "the answer does not fit the question: a tool's question takes no files")
	}
	return Vote{by, request, api.Decision{Decision: api.GiveAnswer, Answer: in.Input}}.apply(c)
}

// answerToolInChat asks again where the API would refuse, since a chat that has had an error cannot find its task again.
func (c *change) answerToolInChat(by access.Principal, request api.Request, in api.NewMessage) error {
	if err := c.checkVoter(by, request); err != nil {
		return err
	}
	err := c.answerTool(by, request.ID, in)
	if refusal, ok := errors.AsType[*contracts.Error](err); ok && refusal.Code == contracts.Invalid {
		return c.stepByID(request.Call, call.AskAgain{Why: refusal.Message})
	}
	return err
}

package lifecycle

import (
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Submit begins a conversation.
type Submit struct {
	By access.Principal
	api.NewMessage
	Evaluation *api.Evaluation
	// InlineTools has the versions under which the evaluation's own tools have been stored.
	InlineTools map[string]int
	// History comes from a client that keeps the conversation itself.
	History []api.History
}

func (in Submit) apply(c *change) error {
	if in.Evaluation != nil {
		c.task.Evaluation.Tools = in.InlineTools
		if err := c.beginEvaluation(in.Evaluation); err != nil {
			return err
		}
	}
	for _, earlier := range in.History {
		if earlier.File != nil {
			files, err := c.takeUploads(in.By, []string{earlier.File.ID})
			if err != nil {
				return err
			}
			earlier.File = &files[0]
		}
		c.record(&earlier)
	}
	return c.takeMessage(in.By, in.NewMessage)
}

// Message continues a conversation. It answers the oldest open question if there is one, and else the model reads it in its next round.
type Message struct {
	By access.Principal
	api.NewMessage
}

func (in Message) apply(c *change) error { return in.deliver(c, true) }

func (in Message) deliver(c *change, fromPerson bool) error {
	if c.task.Erased {
		return contracts.Errorf(contracts.Conflict, "this task has been erased, so it takes no messages")
	}
	if c.task.EvaluationOrZero().Bare {
		return contracts.Errorf(contracts.Conflict, "this task is a bare evaluation, so it takes no second message")
	}
	for _, open := range c.openCalls() {
		if open.State == call.Question && !c.hasPassed(open.Due) {
			return c.answerQuestion(in.By, open, in.NewMessage)
		}
		// What is said in a conversation that has gone on without the call is not meant for its tool.
		if fromPerson && open.ToolAsks() && !c.hasPassed(open.Due) && c.open().HoldsUpTask(open) {
			return c.answerTool(in.By, open.Request, in.NewMessage)
		}
	}
	if c.task.Agent == "" {
		return contracts.Errorf(contracts.Conflict, "this task is a call with no model, so it takes no messages")
	}
	return c.takeMessage(in.By, in.NewMessage)
}

// ChatMessage is a message from a client that has no other way to decide a request.
type ChatMessage struct {
	By access.Principal
	api.NewMessage
	// Shown is the request that the user was last shown, if any. If it still waits for them, the message decides it.
	Shown string
}

func (in ChatMessage) apply(c *change) error {
	var shown api.Request
	if at, open := c.searchRequest(in.Shown); open {
		shown = c.requests[at].Request
	}
	decision := api.Decision{Decision: api.Reject, Comment: in.Input}
	switch {
	case !state.IsForUser(shown.Kind) || c.hasPassed(shown.ExpiresAt):
		return c.takeMessage(in.By, in.NewMessage)
	case shown.ToolQuestion != nil:
		return c.answerToolInChat(in.By, shown, in.NewMessage)
	case shown.Kind == api.KindQuestion:
		question, err := c.call(shown.Call)
		if err != nil {
			return err
		}
		return c.answerQuestion(in.By, question, in.NewMessage)
	case shown.Kind == api.KindConnection && agrees(in.Input): // a yes connects nothing, and is no reason to give up
		return c.takeMessage(in.By, in.NewMessage)
	case agrees(in.Input):
		decision = api.Decision{Decision: api.Approve}
	}
	if err := (Vote{in.By, shown.ID, decision}).apply(c); err != nil || len(in.Files) == 0 {
		return err
	}
	// A decision has no place for files, and the model must not miss them.
	return c.takeMessage(in.By, api.NewMessage{Files: in.Files})
}

// answerQuestion makes a message the result of the call that has asked, with its files.
func (c *change) answerQuestion(by access.Principal, question call.Call, in api.NewMessage) error {
	files, err := c.takeUploads(by, in.Files)
	if err != nil {
		return err
	}
	c.giveFiles(question.ID, files)
	answer := in.Input
	// An answer is never blank, and a playbook's steps see nothing else of it.
	if len(files) > 0 && (strings.TrimSpace(answer) == "" || question.Step != "") {
		answer = strings.TrimSpace(answer + "\n" + strings.Join(in.Files, "\n"))
	}
	return Vote{by, question.Request, api.Decision{Decision: api.GiveAnswer, Answer: answer}}.apply(c)
}

func (c *change) hasPassed(deadline time.Time) bool {
	return !deadline.IsZero() && !c.env.Now.Before(deadline)
}

// takeMessage records what the user has said, for the model to answer.
func (c *change) takeMessage(by access.Principal, in api.NewMessage) error {
	if strings.TrimSpace(in.Input) == "" && len(in.Files) == 0 {
		return contracts.Errorf(contracts.Invalid, "input is blank")
	}
	if !by.MayAsk(c.task.Agent) {
		return contracts.Errorf(contracts.Forbidden, "%s may not use the agent %q", by.Name, c.task.Agent)
	}
	agent, err := c.agentUnder("")
	if err != nil {
		return err
	}
	if err := agent.CheckChoices(in.ToolChoice); err != nil {
		return err
	}
	files, err := c.takeUploads(by, in.Files)
	if err != nil {
		return err
	}
	seq := c.record(&api.Message{Text: in.Input, By: by.Name, ToolChoice: in.ToolChoice, Files: files})
	c.beginTurn(seq, c.env.Trace)
	turn := &c.task.Turn
	if turn.UserMessage, turn.Choices = seq, in.ToolChoice; len(turn.Choices) == 0 {
		turn.Choices = agent.ToolChoice
	}
	c.task.Spent.TimeBudget = time.Duration(agent.Budget.Time)
	c.signal.Name = delivery.SignalMessage
	return nil
}

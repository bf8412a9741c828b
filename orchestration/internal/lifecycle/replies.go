package lifecycle

import (
	"errors"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/round"
)

// ErrSuperseded refuses what came of a model request, because a later one is under way.
var ErrSuperseded = errors.New("another request to the model is under way")

// wants reports whether the task still waits for this exchange. After a cancel, it does not.
func (c *change) wants(x round.Exchange) (bool, error) {
	open := c.task.OpenModelRequestUnder(x.Under)
	if open > x.Seq {
		return false, ErrSuperseded
	}
	return open != 0, nil
}

// Interrupted is a model request that Callyard itself has broken off.
type Interrupted struct{ round.Exchange }

func (in Interrupted) apply(c *change) error {
	_, err := c.wants(in.Exchange)
	return err
}

// Replied is the model's reply. It is committed together with its calls, so none
// is published before the reply is safe, and no recovery asks for it again.
type Replied struct {
	round.Exchange
	Reply round.Reply
}

func (in Replied) apply(c *change) error {
	x, event := in.Exchange, *in.Reply.Event
	if wanted, err := c.wants(x); !wanted {
		return err
	}
	c.countRound(x)
	event.Usage = c.countUsage(x, &event)
	conversation := c.task.ConversationUnder(x.Under)
	conversation.ModelErrors, conversation.Window.From = 0, x.Prompt.From
	if len(event.Calls) > round.MaxCalls {
		cause := contracts.Errorf(contracts.TooManyCalls,
			"the model made more calls in one reply than the limit of %d; none was run", round.MaxCalls)
		c.closeModelRequest(x, false)
		c.recordUnder(x.Under, &api.ModelError{Round: x.Event.Round, Error: *cause, Usage: event.Usage})
		c.giveUp(x.Under, cause)
		return nil
	}
	if x.StreamedReasoning {
		c.record(&api.TextWithdrawn{Request: x.Seq})
		x.Streamed = false
	}
	event.Round, event.Through = x.Event.Round, x.Event.Through
	c.recordUnder(x.Under, &event)
	if len(event.Calls) == 0 {
		return c.takeAnswer(x, in.Reply)
	}
	return c.takeCalls(x, in.Reply.Proposals)
}

func (c *change) takeCalls(x round.Exchange, proposals []admission.Proposal) error {
	c.closeModelRequest(x, true)
	anyValid := slices.ContainsFunc(proposals, func(p admission.Proposal) bool { return p.Refusal == nil })
	if conversation := c.task.ConversationUnder(x.Under); anyValid && len(conversation.Choices) > 0 && !c.hasUnread(x) {
		conversation.Choices = conversation.Choices[1:]
	}
	for _, proposal := range proposals {
		if err := c.admit(proposal); err != nil {
			return err
		}
	}
	return c.stopAtCalls(x.Under, proposals)
}

func (c *change) takeAnswer(x round.Exchange, reply round.Reply) error {
	calls, err := c.callsSince(c.task.ConversationUnder(x.Under).FirstToAnswer)
	if err != nil {
		return err
	}
	if x.Under != "" {
		calls = callsUnder(x.Under, calls)
	}
	// An agent that an outcome has woken only has to tell it.
	if wokenByOutcome := x.Under == "" && c.task.Turn.UserMessage < c.task.Turn.FirstToAnswer; reply.Fault == nil && !wokenByOutcome {
		reply.Fault = x.Unproven(calls)
	}
	c.closeModelRequest(x, reply.Fault == nil)
	switch {
	case reply.Fault != nil:
		c.correct(x, reply.Fault)
	case x.Under != "":
		c.endStepConversation(x.Under, call.Conclude{Result: reply.Answer})
	default:
		answer := &api.Answer{Output: reply.Answer, Calls: round.ThatRan(calls)}
		c.record(answer)
		if !c.hasUnread(x) {
			c.task.Turn.Calls = answer.Calls
			c.complete(answer.Output)
		}
	}
	return nil
}

// NoReply is a model request that has failed.
type NoReply struct {
	round.Exchange
	Failure *model.Failure
}

func (in NoReply) apply(c *change) error {
	x := in.Exchange
	if wanted, err := c.wants(x); !wanted {
		return err
	}
	c.closeModelRequest(x, false)
	conversation := c.task.ConversationUnder(x.Under)
	event := &api.ModelError{Round: x.Event.Round, Error: in.Failure.Error}
	if in.Failure.Usage != (api.Usage{}) {
		event.Usage = c.countUsage(x, &api.ModelReply{Usage: in.Failure.Usage})
	}
	if x.Prompt.GoesOnWithoutWords(in.Failure) {
		c.recordUnder(x.Under, event)
		return c.recordSummary(x, "", api.Usage{})
	}
	wait, again := x.PlanRetry(conversation, in.Failure)
	if again {
		event.RetryAt = c.env.Now.Add(wait)
		conversation.RetryAt = event.RetryAt
	}
	c.recordUnder(x.Under, event)
	if in.Failure.Code == contracts.InvalidArguments && again {
		c.countRound(x)
		c.correct(x, contracts.Errorf(contracts.InvalidArguments, "Nothing was run: %s\nMake the call again, correctly.", in.Failure.Message))
	} else if !again {
		c.giveUp(x.Under, &in.Failure.Error)
	}
	return nil
}

// correct tells the model why its reply was not accepted.
func (c *change) correct(x round.Exchange, fault *contracts.Error) {
	c.recordUnder(x.Under, &api.Correction{Error: *fault})
	round.CountFailure(c.task, x.Under, string(fault.Code), fault.Message)
}

// hasUnread reports whether a message has come since the prompt was made.
func (c *change) hasUnread(x round.Exchange) bool {
	return c.task.ConversationUnder(x.Under).LastToAnswer > x.Event.Through
}

func (c *change) countRound(x round.Exchange) {
	conversation := c.task.ConversationUnder(x.Under)
	c.task.Round, conversation.LastRound = max(c.task.Round, x.Event.Round), x.Event.Round
	if !c.hasUnread(x) {
		conversation.Rounds++
	}
}

// closeModelRequest lets text that was streamed for a reply stand only if the reply is accepted.
func (c *change) closeModelRequest(x round.Exchange, accepted bool) {
	if x.Streamed && !accepted {
		c.record(&api.TextWithdrawn{Request: x.Seq})
	}
	c.setOpenModelRequest(x.Under, 0)
}

// withdrawModelRequests closes those that are open without a reply, but for the conversations that are spared.
func (c *change) withdrawModelRequests(spared map[string]int64) {
	for _, under := range conversationsOf(c.task) {
		if open := c.task.OpenModelRequestUnder(under); open != 0 && spared[under] == 0 {
			c.record(&api.TextWithdrawn{Request: open})
			c.setOpenModelRequest(under, 0)
		}
	}
}

func (c *change) setOpenModelRequest(under string, seq int64) {
	if under == "" {
		c.task.OpenModelRequest = seq
	} else {
		c.task.Steps[under].OpenModelRequest = seq
	}
}

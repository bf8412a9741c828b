package lifecycle

import (
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/state"
)

// beginTurn makes an event the one that the model must answer: a message, or an outcome that it was promised.
func (c *change) beginTurn(seq int64, trace string) {
	before := c.task.Turn
	conversation := state.Conversation{LastToAnswer: seq, FirstToAnswer: seq, Window: before.Window, Found: before.Found}
	if !before.Status.Ended() {
		conversation.FirstToAnswer, conversation.Choices = before.FirstToAnswer, before.Choices
	}
	if !before.Span.IsZero() {
		c.out.TurnEnds = append(c.out.TurnEnds, TurnEnd{Trace: before.Trace, Span: before.Span})
	}
	span, trace := c.env.BeginSpan(trace, c.env.Now)
	c.task.Turn = state.Turn{Conversation: conversation, Status: api.Running, UserMessage: before.UserMessage, Trace: trace, Span: span}
}

func (c *change) complete(output api.Value) {
	c.task.Turn.Status, c.task.Turn.Output = api.Completed, output
	c.endTurn(&api.TaskCompleted{}, "")
}

func (c *change) fail(cause *contracts.Error) {
	c.task.Turn.Status, c.task.Turn.Error = api.Failed, cause
	c.endTurn(&api.TaskFailed{Error: *cause}, cause.Code)
}

// giveUp fails a conversation: the task, or the step under whose call it is held.
func (c *change) giveUp(under string, cause *contracts.Error) {
	if under == "" {
		c.fail(cause)
	} else {
		c.endStepConversation(under, call.Conclude{Error: cause})
	}
}

func (c *change) endTurn(event api.EventData, code contracts.Code) {
	turn := &c.task.Turn
	c.record(event)
	c.out.TurnEnds = append(c.out.TurnEnds, TurnEnd{Status: turn.Status, Code: code, Trace: turn.Trace, Span: turn.Span})
	turn.Span = tracing.Long{}
	c.sendWebhooks(event, delivery.Webhook{Code: code})
}

// sendWebhooks commits one for each endpoint that wants the event. An evaluation has none.
func (c *change) sendWebhooks(event api.EventData, hook delivery.Webhook) {
	if c.task.Evaluation != nil {
		return
	}
	hook.Type, hook.Time, hook.Task = event.EventType(), c.env.Now, c.task.ID
	for _, hook.Endpoint = range c.env.WebhookEndpoints(hook.Type, c.task.Tenant) {
		c.deliver(delivery.Delivery{Webhook: new(hook)})
	}
}

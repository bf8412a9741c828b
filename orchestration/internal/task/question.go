package task

import (
	"errors"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

// question is a recorded model request that has yet to be sent.
type question struct {
	// task is as it was then; its Asking is this request.
	task    record.Task
	request *api.ModelRequest
	agent   agent
	model   model.Model
}

// firstMessage is the seq of the event that opens every conversation.
const firstMessage = 1

// prepare records the next model request. It returns none if the task has failed instead.
func (c *change) prepare() (*question, error) {
	c.withdrawText() // of an orchestrator that died while it asked
	q, err := c.nextQuestion()
	if cause, ok := errors.AsType[*contracts.Error](err); ok && cause.Code != contracts.Unavailable {
		c.fail(cause)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	c.Task.Asking = c.record(q.request)
	q.task = *c.Task
	return &q, nil
}

func (c *change) nextQuestion() (q question, err error) {
	task, turn := c.Task, c.Task.Turn
	if q.agent, err = c.service.catalog.currentAgent(c.Context(), c.Reader, task.Agent); err != nil {
		return q, err
	}
	if err := exhausted(*task, q.agent); err != nil {
		return q, err
	}
	name, configured := q.agent.modelAfter(turn.Fallback), false
	if q.model, configured = c.service.Models[name]; !configured {
		// During a rolling deploy, the retry finds a replica that has it.
		return q, contracts.Errorf(contracts.Unavailable, "this replica's file has no model %q", name)
	}
	q.request = &api.ModelRequest{
		Round: task.Round + 1, Model: q.model.Settings, AgentVersion: q.agent.version,
		From: task.Window.From, Through: task.LastEvent, Limit: task.Window.Limits[name],
		Keep: slices.Compact([]int64{firstMessage, turn.Began, turn.Message}),
	}
	if len(turn.Choices) > 0 {
		q.request.ToolChoice = turn.Choices[0]
	}
	if q.request.Tools, err = c.toolsOf(q.agent); err != nil {
		return q, err
	}
	return q, canSatisfy(q)
}

// toolsOf returns the version of each tool that is on offer to the agent.
func (c *change) toolsOf(agent agent) (map[string]int, error) {
	registered, err := c.AllCurrent(c.Context(), record.KindTool)
	versions := map[string]int{}
	for _, ref := range registered {
		if agent.Tools.Match(ref.Name) {
			versions[ref.Name] = ref.Version
		}
	}
	if c.Task.HasExcerpt {
		versions[transcript.ReadResult] = 0
	}
	return versions, err
}

// canSatisfy spares the model a demand that no reply could meet.
func canSatisfy(q question) error {
	choice := q.request.ToolChoice
	for _, name := range append([]string{choice.Tool}, q.agent.MustSucceed...) {
		if _, offered := q.request.Tools[name]; name != "" && !offered {
			return contracts.Errorf(contracts.UnknownTool, "the model must call %s, and no worker has registered that tool", name)
		}
	}
	if choice.Mode == api.ToolsRequired && len(q.request.Tools) == 0 {
		return contracts.Errorf(contracts.UnknownTool, "tool_choice requires a call, and no worker has registered any of the agent's tools")
	}
	return nil
}

// withdrawText closes the model request that is under way, if there is one, without a reply.
func (c *change) withdrawText() {
	if c.Task.Asking != 0 {
		c.record(&api.TextWithdrawn{Request: c.Task.Asking})
		c.Task.Asking = 0
	}
}

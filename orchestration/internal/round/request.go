// Package round is one exchange with a model: what it is asked, what its reply amounts to, and what follows a failure.
package round

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

// FirstEvent is the seq of the event that opens every task.
const FirstEvent = 1

// Model is what the rules know of a configured model.
type Model struct {
	Settings api.ModelSettings
	// Attempts is how often it is tried before the next fallback.
	Attempts int
}

// Models are the configured ones, by name.
type Models map[string]Model

// Only serves where no agent names a model. It is "" if there are several.
func (m Models) Only() string {
	if names := m.Names(); len(names) == 1 {
		return names[0]
	}
	return ""
}

// Names returns them sorted.
func (m Models) Names() []string { return slices.Sorted(maps.Keys(m)) }

// Check refuses a name that is not configured.
func (m Models) Check(name string) error {
	if _, configured := m[name]; !configured {
		return contracts.Errorf(contracts.NotFound, "there is no model %q; the models are %q", name, m.Names())
	}
	return nil
}

// Request is a question to a model.
type Request struct {
	// Event names all that the prompt is made from.
	Event *api.ModelRequest
	// Seq is that of the event, once it is recorded.
	Seq int64
	// Task is as it was when the event was recorded.
	Task state.Task
	// Under is the call whose conversation it belongs to, or "" for the task's own.
	Under string
	Agent definition.CompiledAgent
	Model Model
	// TimeTold is for the conversation to remember.
	TimeTold time.Time
}

// AgentName is that of the agent for which the conversation is held.
func (r Request) AgentName() string { return agentNameOf(r.Task, r.Task.ConversationUnder(r.Under)) }

func agentNameOf(task state.Task, conversation *state.Conversation) string {
	return cmp.Or(conversation.AgentName, task.Agent)
}

// ErrNoModel means that this replica's file lacks the model. Another's may have it.
var ErrNoModel = errors.New("the orchestrator's file has no model")

// NewRequest plans a conversation's next round. A *contracts.Error ends the conversation.
func NewRequest(task state.Task, under string, agent definition.CompiledAgent, inForce definition.Set, models Models, now time.Time) (Request, error) {
	conversation := task.ConversationUnder(under)
	if err := checkLimits(task, *conversation, agent); err != nil {
		return Request{}, err
	}
	name := agent.ModelAfter(conversation.Fallback)
	model, configured := models[name]
	if !configured {
		return Request{}, fmt.Errorf("%w %q", ErrNoModel, name)
	}
	if err := checkBudget(task, agent.Budget, model.Settings); err != nil {
		return Request{}, err
	}
	event := &api.ModelRequest{
		Round: task.Round + 1, From: conversation.Window.From, Through: task.LastEvent, Limit: conversation.Window.Limits[name],
		Model: model.Settings, AgentVersion: agent.Version,
	}
	if under == "" {
		event.Keep = []int64{FirstEvent, task.Turn.UserMessage, conversation.FirstToAnswer, conversation.LastToAnswer}
		slices.Sort(event.Keep)
		event.Keep = slices.Compact(event.Keep)
	} else {
		event.Keep, event.Step = []int64{conversation.LastToAnswer}, conversation.Agent.Name
	}
	r := Request{Event: event, Task: task, Under: under, Agent: agent, Model: model}
	if task.EvaluationOrZero().Bare {
		return r.bare(inForce), nil
	}
	if len(conversation.Choices) > 0 {
		event.ToolChoice = conversation.Choices[0]
	}
	r.tellDate(*conversation, now)
	r.offerTools(inForce)
	return r, r.checkDemands()
}

// sameTimeFor keeps the rounds of one answer from missing the provider's cache with each new minute.
const sameTimeFor = 5 * time.Minute

// tellDate adds the time of day only for an agent that sets reminders.
func (r *Request) tellDate(conversation state.Conversation, now time.Time) {
	withTime := slices.Contains(r.Agent.Tools, toolnames.SetReminder)
	if withTime {
		if now.Sub(conversation.TimeTold) < sameTimeFor {
			now = conversation.TimeTold
		}
		r.TimeTold = now
	}
	r.Event.Now = r.Task.DateSentence(now, withTime)
}

// checkDemands spares the model a demand that no reply could meet.
func (r Request) checkDemands() error {
	choice, offered := r.Event.ToolChoice, Offered(r.Event)
	for _, name := range append([]string{choice.Tool}, r.Agent.MustSucceed...) {
		if name != "" && !slices.ContainsFunc(offered, func(ref definition.Ref) bool { return ref.Name == name }) {
			return contracts.Errorf(contracts.UnknownTool, "the model must call %s, and no worker has registered that tool", name)
		}
	}
	if choice.Mode == api.ToolsRequired && len(offered) == 0 {
		return contracts.Errorf(contracts.UnknownTool, "tool_choice requires a call, and no worker has registered any of the agent's tools")
	}
	return nil
}

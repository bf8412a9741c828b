package lifecycle

import (
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/transcript"
	"callyard.dev/callyard/orchestration/internal/undo"
)

// What a rule reads comes from the working copy if that has it, and else from the record, as a need.

func (c *change) open() state.Open {
	open := state.Open{Task: *c.task, Calls: c.openCalls()}
	for _, tracked := range c.requests {
		if tracked.Status == api.Open {
			open.Requests = append(open.Requests, tracked.Request)
		}
	}
	return open
}

func (c *change) openCalls() []call.Call {
	open := make([]call.Call, 0, len(c.calls))
	for _, tracked := range c.calls {
		if tracked.State != call.Ended {
			open = append(open, tracked.Call)
		}
	}
	return open
}

func (c *change) call(id string) (call.Call, error) {
	if at, found := c.searchCall(id); found {
		return c.calls[at].Call, nil
	}
	ended, err := need.Get(&c.asker, need.Call{ID: id})
	if err == nil {
		c.track(&trackedCall{ChangedCall: state.ChangedCall{Call: ended}})
	}
	return ended, err
}

// ancestors returns the open calls that one is under, the nearest first.
func (c *change) ancestors(of call.Call) (ancestors []call.Call) {
	for at, found := c.searchCall(of.Parent); found; at, found = c.searchCall(c.calls[at].Parent) {
		ancestors = append(ancestors, c.calls[at].Call)
	}
	return ancestors
}

func (c *change) request(id string) (api.Request, error) {
	if at, found := c.searchRequest(id); found {
		return c.requests[at].Request, nil
	}
	return need.Get(&c.asker, need.Request{ID: id})
}

func (c *change) run(call string) (*playbook.Run, error) {
	if run := c.runs[call]; run != nil {
		return run, nil
	}
	stored, err := need.Get(&c.asker, need.Run{Call: call})
	if err != nil {
		return nil, err
	}
	put(&c.runs, call, new(stored.Clone()))
	return c.runs[call], nil
}

// callsSince returns, oldest first, the calls whose state has changed since an event. It leaves out those that policy has made.
func (c *change) callsSince(event int64) ([]call.Call, error) {
	stored, err := need.Get(&c.asker, need.CallsSince{Event: event})
	calls := c.withChanged(stored, func(tracked *trackedCall) bool { return tracked.ChangedAt >= event })
	return slices.DeleteFunc(calls, func(made call.Call) bool { return made.Purpose != "" }), err
}

func (c *change) identicalCalls(to call.Call, since int64) []call.Call {
	identity := to.Identity()
	stored, _ := need.GetOrGuess(&c.asker, need.IdenticalCalls{Identity: identity, Since: since}, nil) // a list is never refused
	return c.withChanged(stored, func(tracked *trackedCall) bool {
		if tracked.Tool != to.Tool || tracked.ChangedAt < since {
			return false
		}
		if tracked.identity == "" {
			tracked.identity = tracked.Identity()
		}
		return tracked.identity == identity
	})
}

// withChanged brings the record's answer up to date with what this change has done to its calls.
func (c *change) withChanged(stored []call.Call, matches func(*trackedCall) bool) (calls []call.Call) {
	for _, untouched := range stored {
		if at, tracked := c.searchCall(untouched.ID); !tracked || !c.calls[at].changed {
			calls = append(calls, untouched)
		}
	}
	for _, tracked := range c.calls {
		if tracked.changed && matches(tracked) {
			calls = append(calls, tracked.Call)
		}
	}
	slices.SortFunc(calls, func(a, b call.Call) int { return strings.Compare(a.ID, b.ID) })
	return calls
}

func (c *change) excerpt(id string, offset int) (string, error) {
	if result := c.newResult(id); result != nil {
		return transcript.ExcerptAt(id, result, offset), nil
	}
	return need.GetOrGuess(&c.asker, need.Excerpt{Call: id, Offset: offset}, "")
}

func (c *change) version(ref definition.Ref) (*definition.Version, error) {
	if inForce := c.env.Definitions.Exactly(ref); inForce != nil {
		return inForce, nil
	}
	return need.Get(&c.asker, need.Definition{Ref: ref})
}

func (c *change) storeVersion(kind definition.Kind, name string, body any) (definition.Ref, error) {
	return need.Get(&c.asker, need.NewVersion{Kind: kind, Name: name, Source: string(jsonx.Must(body))})
}

func (c *change) toolVersion(ref definition.Ref) (definition.Tool, error) {
	version, err := c.version(ref)
	if err != nil {
		return definition.Tool{}, err
	}
	return version.Tool()
}

// toolOf returns the version that a call was admitted for.
func (c *change) toolOf(subject call.Call) (definition.Tool, error) {
	if isUndo(subject) {
		return undo.Tool, nil
	}
	if own, found := builtin.Version(definition.RefOf(subject.Kind, subject.Tool, subject.ToolVersion)); found {
		return own, nil
	}
	return c.toolVersion(definition.RefOf(subject.Kind, subject.Tool, subject.ToolVersion))
}

// toolNamed returns the tool that a look-up means by a name.
func (c *change) toolNamed(name string) (definition.Tool, error) {
	if version, inline := c.task.EvaluationOrZero().Tools[name]; inline {
		return c.toolVersion(definition.Ref{Kind: definition.KindInlineTool, Name: name, Version: version})
	}
	return c.env.Definitions.Tool(name)
}

// toolOr is [change.toolNamed] with another way to look among the definitions in force.
func (c *change) toolOr(inForce func(string) (definition.Tool, error), name string) (definition.Tool, error) {
	if _, inline := c.task.EvaluationOrZero().Tools[name]; inline {
		return c.toolNamed(name)
	}
	return inForce(name)
}

// agentUnder returns the agent of the conversation under a call, or the task's own for "".
func (c *change) agentUnder(parent string) (definition.CompiledAgent, error) {
	own := c.task.EvaluationOrZero().Agent
	if parent != "" {
		own = c.task.Steps[parent].Agent
	}
	if own == nil {
		return c.env.Definitions.Agent(c.task.Agent)
	}
	version, err := c.version(*own)
	if err != nil {
		return definition.CompiledAgent{}, err
	}
	return version.Agent()
}

// view is the change as the stages of admission and the built-in tools see it.
type view struct{ c *change }

func (v view) Now() time.Time                 { return v.c.env.Now }
func (v view) Open() state.Open               { return v.c.open() }
func (v view) Definitions() definition.Set    { return v.c.env.Definitions }
func (v view) CancelReminder(id string) error { return CancelReminder{id}.apply(v.c) }

func (v view) Workers(tool string) int {
	workers, _ := need.GetOrGuess(&v.c.asker, need.Workers{Tool: tool}, 1) // a count is never refused
	return workers
}

func (v view) Excerpt(call string, offset int) (string, error) { return v.c.excerpt(call, offset) }

func (v view) IdenticalCalls(to call.Call, since int64) []call.Call {
	return v.c.identicalCalls(to, since)
}

func (v view) ToolForModel(name string) (definition.Tool, error) {
	return v.c.toolOr(v.c.env.Definitions.PlaybookOrTool, name)
}

func (v view) Offer(under string, found []string) { v.c.task.ConversationUnder(under).AddFound(found) }

func (v view) BeginConversation(step call.Call, prompt string) error {
	return v.c.beginStepConversation(step, prompt)
}

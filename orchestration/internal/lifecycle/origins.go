package lifecycle

import (
	"encoding/json"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/sources"
	"callyard.dev/callyard/orchestration/internal/state"
)

// pastSoFar is the record's, and the first so many events of the change itself. A reply's calls share it.
type pastSoFar struct {
	*sources.Sources
	events int
	// firing is a trigger's event that has yet to be recorded. A playbook may take its next step first.
	firing *api.TriggerFired
}

func (c *change) sources() (*sources.Sources, error) {
	since := state.Past{Events: c.out.Events[c.past.events:], Results: c.out.Results}
	if c.past.firing != nil {
		since.Events = append(slices.Clip(since.Events), api.Event{Data: c.past.firing})
	}
	for _, tracked := range c.calls {
		since.Calls = append(since.Calls, tracked.Call)
	}
	if c.past.Sources == nil {
		stored, err := need.Get(&c.asker, need.Past{})
		if err != nil {
			return nil, err
		}
		stored.Calls = slices.Concat(stored.Calls, since.Calls)
		c.past.Sources = sources.Of(*c.task, stored)
	}
	c.past.Add(since)
	c.past.events = len(c.out.Events)
	return c.past.Sources, nil
}

func (v view) Origins(of call.Call) ([]api.ArgumentOrigin, error) {
	known, err := v.c.sources()
	if err != nil {
		return nil, err
	}
	return known.Trace(of), nil
}

// originsOfEdit is nil unless a rule asks for them.
func (c *change) originsOfEdit(subject call.Call, edited json.RawMessage) ([]api.ArgumentOrigin, error) {
	rules, err := c.env.Definitions.Policy()
	if err != nil || !rules.AsksOrigins(subject.Tool, c.task.AgentOf(subject)) {
		return nil, err
	}
	known, err := c.sources()
	if err != nil {
		return nil, err
	}
	// The event of the edit is the next one.
	return known.TraceEdit(subject, edited, c.task.LastEvent+1), nil
}

package state

import (
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
)

// Past is what has been said in a task, and what its tools were sent and have answered. The origins of arguments are looked for in it.
type Past struct {
	// Events are those of [PastEvents], oldest first. Cut says that there are older ones.
	Events []api.Event
	Cut    bool
	// Calls are those that the events are about. They may lack their arguments.
	Calls []call.Call
	// Results are those of which an event has only an excerpt, by their calls. Some may be missing.
	Results map[string]api.Value
}

// PastEvents has none of the model's replies, summaries or corrections, so no value can come from those.
var PastEvents = []api.EventData{
	&api.History{}, &api.Message{}, &api.TriggerFired{}, &api.DecisionMade{}, &api.CallProposed{}, &api.CallEdited{}, &api.CallResult{}, &api.CallSettled{},
}

package builtin

import (
	"slices"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/call"
)

const maxFoundDescriptionBytes = 500

func init() { register(findTools) }

// The search itself may ask a service, so it is made with the model's reply, before the task is locked.
var findTools = tool{
	name: toolnames.FindTools,
	description: "Search for more tools. You have many besides those that you can see, so search before you say that you cannot do something. " +
		"You can call the ones that it finds from your next reply on.",
	properties: `"query":{"type":"string","minLength":1,"maxLength":8000,"description":"What the tool should do, in a few words of English."}`,
	required:   `"query"`,
	yields:     true,
	run:        offerFound,
}

func offerFound(task Task, search call.Call) (call.Input, error) {
	type found struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	tools := []found{}
	for _, name := range search.Found {
		// One may have been retired since the search.
		if tool, err := task.ToolForModel(name); err == nil {
			tools = append(tools, found{name, text.Clip(tool.Description, maxFoundDescriptionBytes)})
		}
	}
	task.Offer(search.Parent, slices.Clone(search.Found))
	return call.Conclude{Result: jsonx.Must(map[string]any{"tools": tools})}, nil
}

package config

import (
	"maps"
	"regexp"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/definition"
)

func (c checker) agent(at configfile.Path, agent definition.Agent) {
	source := c.source
	c.modelName(at.To("model"), agent.Model)
	for i, fallback := range agent.Fallbacks {
		c.modelName(at.To("fallbacks", i), fallback)
	}
	checkPositive(source, at.To("max_rounds"), agent.MaxRounds)
	checkPositive(source, at.To("max_repeats"), agent.MaxRepeats)
	c.budget(at.To("budget"), agent)
	agent.Tools.Check(source, at.To("tools"))
	agent.PinnedTools.Check(source, at.To("pinned_tools"))
	if agent.PinnedTools != nil && !slices.Contains(agent.Tools, toolnames.FindTools) {
		source.Faultf(at.To("pinned_tools"), "needs find_tools among the agent's tools; without that, all of them are offered")
	}
	for i, tool := range agent.PinnedTools {
		if contracts.ValidToolName(tool) && !agent.Tools.Match(tool) {
			source.Faultf(at.To("pinned_tools", i), "%q is not one of the agent's tools; add it to tools too", tool)
		}
	}
	if err := agent.CheckChoices(agent.ToolChoice); err != nil {
		source.Faultf(at.To("tool_choice"), "%v", err)
	}
	for i, tool := range agent.MustSucceed {
		if !contracts.ValidToolName(tool) || !agent.Tools.Match(tool) {
			source.Faultf(at.To("must_succeed", i), "%q is not the name of one of the agent's tools", tool)
		}
	}
	for argument, from := range agent.Bind {
		if !definition.ValidBinding(from) {
			source.Faultf(at.To("bind", argument), "is user, tenant or a path such as context.customer_id, not %q", from)
		}
	}
	if !slices.Contains([]string{"", definition.WaitForWorkers, definition.TellOfNoWorkers}, agent.WhenNoWorkers) {
		source.Faultf(at.To("when_no_workers"), "is wait or tell, not %q", agent.WhenNoWorkers)
	}
	if !slices.Contains([]string{"", definition.DropOldRounds, definition.SummarizeOldRounds}, agent.WhenTooLong) {
		source.Faultf(at.To("when_too_long"), "is drop or summarize, not %q", agent.WhenTooLong)
	}
	if string(agent.OutputSchema) == "null" {
		source.Faultf(at.To("output_schema"), "has no value; give it a JSON Schema, or remove the line")
	}
	schema.Review(source.Section(at), configfile.Path{"output_schema"}, agent.OutputSchema)
	if found := unfilled.FindString(agent.Instructions); found != "" {
		source.Warnf(at.To("instructions"), "%s is not filled in, and the model reads it as it is; remove it, and use bind to give tools that value", found)
	}
}

// callable checks an agent that others may call.
func (c checker) callable(at configfile.Path, name string, agent definition.Agent) {
	if agent.Description == "" {
		return
	}
	if builtin.Has(name) || name == toolnames.FindTools {
		c.source.Faultf(at.To("description"), "makes the agent a tool, and its name is that of a built-in one; rename the agent")
	} else if _, err := schema.NewTool(contracts.Tool{Name: name, Description: agent.Description}); err != nil {
		c.source.Faultf(at.To("description"), "makes the agent a %v", err)
	}
}

var unfilled = regexp.MustCompile(`\{\{ *(user|context)(\.[\w.]{1,100})? *\}\}`)

func (c checker) modelName(at configfile.Path, name string) {
	if _, configured := c.models[name]; !configured {
		c.source.Faultf(at, "there is no model %q; the models are %q", name, slices.Sorted(maps.Keys(c.models)))
	}
}

func checkPositive[Number int | int64](source *configfile.File, at configfile.Path, n Number) {
	if n < 0 {
		source.Faultf(at, "must be positive")
	}
}

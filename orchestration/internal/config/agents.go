package config

import (
	"cmp"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/task"
)

const (
	defaultModel      = "default"
	defaultMaxRounds  = 20
	defaultMaxRepeats = 3
)

func (f File) checkedAgent(source *configfile.File, name string) task.Agent {
	at, agent := configfile.Path{"agents", name}, f.Agents[name]
	agent.Model = cmp.Or(agent.Model, defaultModel)
	agent.MaxRounds = cmp.Or(agent.MaxRounds, defaultMaxRounds)
	agent.MaxRepeats = cmp.Or(agent.MaxRepeats, defaultMaxRepeats)
	agent.BaseInstructions = cmp.Or(agent.BaseInstructions, new(task.DefaultInstructions))

	f.checkModelName(source, at.To("model"), agent.Model)
	for i, fallback := range agent.Fallbacks {
		f.checkModelName(source, at.To("fallbacks", i), fallback)
	}
	checkPositive(source, at.To("max_rounds"), agent.MaxRounds)
	checkPositive(source, at.To("max_repeats"), agent.MaxRepeats)
	checkPositive(source, at.To("budget", "tokens"), agent.Budget.Tokens)
	checkPatterns(source, at.To("tools"), agent.Tools)
	if err := agent.CheckChoices(agent.ToolChoice); err != nil {
		source.Faultf(at.To("tool_choice"), "%v", err)
	}
	for i, tool := range agent.MustSucceed {
		if !contracts.ValidToolName(tool) || !agent.Tools.Match(tool) {
			source.Faultf(at.To("must_succeed", i), "%q is not the name of one of the agent's tools", tool)
		}
	}
	for argument, from := range agent.Bind {
		if !task.ValidBinding(from) {
			source.Faultf(at.To("bind", argument), "is user or a path such as context.customer_id, not %q", from)
		}
	}
	if !slices.Contains([]string{"", task.WaitForWorkers, task.TellOfNoWorkers}, agent.WhenNoWorkers) {
		source.Faultf(at.To("when_no_workers"), "is wait or tell, not %q", agent.WhenNoWorkers)
	}
	if agent.OutputSchema != nil {
		if _, err := schema.Compile(agent.OutputSchema); err != nil {
			source.Faultf(at.To("output_schema"), "%v", err)
		}
	}
	return agent
}

func (f File) checkModelName(source *configfile.File, at configfile.Path, name string) {
	if _, ok := f.Models[name]; !ok {
		source.Faultf(at, "there is no model %q; the models are %q", name, slices.Sorted(maps.Keys(f.Models)))
	}
}

func checkPositive[Number int | int64](source *configfile.File, at configfile.Path, n Number) {
	if n < 0 {
		source.Faultf(at, "must be positive")
	}
}

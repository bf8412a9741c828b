// Package evaluation holds the rules by which a task is a test run: what it may bring along, and which calls get a canned result.
package evaluation

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/state"
)

// InlineTools checks the tools that an evaluation brings along, and fills in their defaults.
func InlineTools(given []api.InlineTool) (tools []contracts.Tool, err error) {
	seen := map[string]bool{}
	for _, in := range given {
		checked, err := schema.NewTool(contracts.Tool{Name: in.Name, Description: in.Description, Parameters: in.Parameters, Effect: in.Effect})
		switch {
		case err != nil:
			return nil, contracts.Errorf(contracts.Invalid, "evaluation.tools: %v", err)
		case builtin.Has(in.Name):
			return nil, contracts.Errorf(contracts.Invalid, "evaluation.tools: %s is the name of a built-in tool", in.Name)
		case seen[in.Name]:
			return nil, contracts.Errorf(contracts.Invalid, "evaluation.tools: %s is given twice", in.Name)
		}
		tools, seen[in.Name] = append(tools, checked.Tool), true
	}
	return tools, nil
}

// Check refuses a pattern that is none, and a canned result that is faulty or for no known tool.
func Check(in *api.Evaluation, task state.Task, inForce definition.Set) error {
	if at := slices.IndexFunc(in.Run, func(pattern string) bool { return !glob.Valid(pattern) }); at >= 0 {
		return contracts.Errorf(contracts.Invalid, "evaluation.run: %q is not a name or a glob", in.Run[at])
	}
	for i, canned := range in.Results {
		if err := cmp.Or(canned.Check(), schema.CheckObject(canned.Arguments)); err != nil {
			return contracts.Errorf(contracts.Invalid, "evaluation.results[%d]: %v", i, err)
		}
		if task.Evaluation.Tools[canned.Tool] != 0 {
			continue
		}
		if _, err := inForce.Tool(canned.Tool); err != nil {
			return err
		}
	}
	return nil
}

// Totals returns the numbers at which an evaluation's totals start.
func Totals(in *api.Evaluation, inForce definition.Set) (map[string]decimal.Decimal, error) {
	const maxDigits = 200
	totals := map[string]decimal.Decimal{}
	for _, name := range slices.Sorted(maps.Keys(in.Totals)) {
		if inForce.Find(definition.KindTotal, name) == nil {
			return nil, contracts.Errorf(contracts.Invalid, "evaluation.totals: there is no total %q; the totals are %q", text.Clip(name, 100), inForce.Names(definition.KindTotal))
		}
		written := api.Text(in.Totals[name])
		value, err := decimal.NewFromString(text.Clip(written, maxDigits))
		if err != nil || value.IsNegative() || max(value.Exponent(), -value.Exponent()) > maxDigits {
			return nil, contracts.Errorf(contracts.Invalid, "evaluation.totals.%s must be a number of at most %d digits, and not negative", name, maxDigits)
		}
		totals[name] = value
	}
	return totals, nil
}

// Agent returns the agent that an evaluation asks for, or nil if that is the one in force as it is.
func Agent(in *api.Evaluation, task state.Task, inForce definition.Set, models round.Models) (*definition.Agent, error) {
	if !in.InlineAgent && !in.Bare && in.Model == "" && in.Instructions == "" && in.BaseInstructions == nil && in.MaxRounds == 0 {
		return nil, nil
	}
	own := definition.Agent{Model: models.Only(), Tools: slices.Sorted(maps.Keys(task.Evaluation.Tools))}.WithDefaults()
	if !in.InlineAgent {
		named, err := inForce.Agent(task.Agent)
		if err != nil {
			return nil, err
		}
		own = named.Agent
	}
	if in.Model != "" {
		own.Model, own.Fallbacks = in.Model, nil // a fallback's answers would count for the wrong model
	}
	own.Instructions, own.MaxRounds = cmp.Or(in.Instructions, own.Instructions), cmp.Or(in.MaxRounds, own.MaxRounds)
	own.BaseInstructions = cmp.Or(in.BaseInstructions, own.BaseInstructions)
	if in.Bare {
		// The budget stays, since it guards the operator's money and shapes no prompt.
		own = definition.Agent{Model: own.Model, BaseInstructions: new(""), Instructions: own.Instructions, Tools: own.Tools, Budget: own.Budget}.WithDefaults()
	}
	return &own, models.Check(own.Model)
}

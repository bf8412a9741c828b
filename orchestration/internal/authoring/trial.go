// Package authoring helps whoever writes a definition: it says what may be typed next, and goes through a playbook's draft.
package authoring

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/ruleset"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/state"
)

const (
	maxTrialCalls = 500
	maxTrialBytes = 4 << 20
	maxTrialTime  = 10 * time.Second
)

// Try goes through a playbook's draft by the rules of a real run. Not even a read is made, and the record is asked
// for definitions alone: an editor may neither call tools nor read tasks, and must not come to through a draft.
func Try(ctx context.Context, applier config.Applier, by access.Principal, in api.NewTrial) (api.Trial, error) {
	draft, err := applier.Check(ctx, by, api.Apply{Name: in.Name, Content: in.Content, Variables: in.Variables})
	if err != nil {
		return api.Trial{}, err
	}
	object := draft.Objects[0]
	if len(draft.Objects) > 1 || object.Kind != definition.KindPlaybook {
		return api.Trial{}, contracts.Errorf(contracts.Invalid, "a dry run takes one playbook, and nothing else")
	}
	tool, err := definition.NewVersion(definition.Ref{Kind: object.Kind, Name: object.Name}, jsonx.Must(object.Body)).Tool()
	if err != nil {
		return api.Trial{}, err
	}
	t := &trial{given: in.Given, by: by.Name, failed: map[string]bool{}, Trial: api.Trial{Calls: []api.TrialCall{}}}
	if t.inForce, err = applier.Catalog.InForce(ctx, applier.Record.Reader); err != nil {
		return api.Trial{}, err
	}
	if err := t.prepare(tool.Program); err != nil {
		return api.Trial{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, maxTrialTime)
	defer cancel()
	t.run(ctx, tool)
	return t.Trial, nil
}

type trial struct {
	api.Trial
	given   api.TrialData
	by      string
	inForce definition.Set
	rules   ruleset.Set
	sums    ruleset.Sums
	bind    definition.Bindings
	// failed has the steps whose given error has been used.
	failed map[string]bool
	bytes  int
}

var stepInLabel = regexp.MustCompile(`^(undo )?(\w+)(\[\d+\])?$`)

func (t *trial) prepare(program *playbook.Program) (err error) {
	if err := cmp.Or(checkSteps(program, "results", t.given.Results), checkSteps(program, "errors", t.given.Errors), checkSteps(program, "answers", t.given.Answers)); err != nil {
		return err
	}
	for name, value := range map[string]*json.RawMessage{"input": &t.given.Input, "context": &t.given.Context} {
		if len(*value) == 0 || string(*value) == "null" {
			*value = json.RawMessage("{}")
		} else if (*value)[0] != '{' {
			return contracts.Errorf(contracts.Invalid, "the %s must be an object", name)
		}
	}
	if t.given.Agent != "" {
		agent, err := t.inForce.Agent(t.given.Agent)
		if err != nil {
			return err
		}
		t.bind = agent.Bind
	}
	if t.rules.Policy, err = t.inForce.Policy(); err == nil {
		t.rules.Totals, err = t.inForce.Totals()
	}
	return err
}

func checkSteps[T any](program *playbook.Program, section string, given map[string]T) error {
	ids := map[string]bool{}
	for _, step := range program.Steps {
		ids[step.ID] = true
	}
	for label := range given {
		if !ids[stepInLabel.ReplaceAllString(label, "$2")] {
			return contracts.Errorf(contracts.Invalid, "%s names %.100q, and the playbook has no such step", section, label)
		}
	}
	return nil
}

// givenFor finds what is given for an item, or else for its step.
func givenFor[T any](given map[string]T, label string) (value T, found bool) {
	if value, found = given[label]; !found {
		value, found = given[stepInLabel.ReplaceAllString(label, "$1$2")]
	}
	return value, found
}

func (t *trial) task() state.Task {
	return state.Task{Context: t.given.Context, User: t.given.User, Tenant: t.given.Tenant}
}

func (t *trial) run(ctx context.Context, tool definition.Tool) {
	whole := t.admit(tool, t.given.Input)
	if t.Status = api.Failed; whole.refusal != nil {
		t.Reason = whole.refusal.Message
		return
	}
	runner := playbook.Runner{Run: new(playbook.Start(whole.arguments)), Program: tool.Program, Task: playbook.Task{
		Context: t.given.Context, User: t.given.User, Tenant: t.given.Tenant, Bound: t.bind.Names(), Approved: whole.needsApproval,
		Allows: func(input json.RawMessage) bool {
			corrected := t.admit(tool, input)
			return corrected.refusal == nil && !corrected.needsApproval
		},
	}}
	for {
		actions, end := runner.Next()
		if end != nil && end.Error != nil {
			t.Reason = end.Error.Message
			return
		} else if end != nil {
			t.Status, t.Output = api.Completed, end.Output
			return
		}
		for _, action := range actions {
			if len(t.Calls) == maxTrialCalls || t.bytes > maxTrialBytes || ctx.Err() != nil {
				t.Reason = fmt.Sprintf("A dry run ends after %d calls, %d MiB or %s. Give it less input.", maxTrialCalls, maxTrialBytes>>20, maxTrialTime)
				return
			}
			ended, answered := t.call(runner, action)
			if !answered {
				t.Status, t.Reason = api.Waiting, fmt.Sprintf("Step %s has failed, and a person would be asked. To go on, give theirs under answers.", action.Label)
				return
			}
			runner.Finish(ended)
		}
	}
}

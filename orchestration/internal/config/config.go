// Package config reads the orchestrator's file.
package config

import (
	"cmp"
	"maps"
	"slices"

	"callyard.dev/callyard/internal/glob"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/policy"
	"callyard.dev/callyard/orchestration/internal/task"
)

const defaultActiveTasks = 1000

// File is the orchestrator's file, with its defaults filled in.
type File struct {
	Models   map[string]Model      `json:"models"`
	Agents   map[string]task.Agent `json:"agents"`
	Policies []policy.Rule         `json:"policies"`
	Auth     struct {
		Keys []access.Key `json:"keys"`
	} `json:"auth"`
	Limits struct {
		ActiveTasks int `json:"active_tasks"`
	} `json:"limits"`
	// Retention is how long a finished task is kept. With none, it is kept for ever.
	Retention configfile.Duration `json:"retention"`
}

// Empty is the configuration of an orchestrator that has no file.
func Empty() File {
	var f File
	f.Limits.ActiveTasks = defaultActiveTasks
	return f
}

// Load reads a file, and reports all its faults together.
func Load(name string) (File, error) {
	var f File
	source, err := configfile.Load(name, &f)
	if err != nil {
		return f, err
	}
	for _, name := range slices.Sorted(maps.Keys(f.Models)) {
		f.Models[name] = f.Models[name].checked(source, configfile.Path{"models", name})
	}
	for _, name := range slices.Sorted(maps.Keys(f.Agents)) {
		f.Agents[name] = f.checkedAgent(source, name)
	}
	for i, rule := range f.Policies {
		checkRule(source, configfile.Path{"policies", i}, rule)
	}
	f.checkKeys(source)
	f.Limits.ActiveTasks = cmp.Or(f.Limits.ActiveTasks, defaultActiveTasks)
	checkPositive(source, configfile.Path{"limits", "active_tasks"}, f.Limits.ActiveTasks)
	return f, source.Err()
}

func checkRule(source *configfile.File, at configfile.Path, rule policy.Rule) {
	if !slices.Contains([]policy.Action{policy.Allow, policy.RequireApproval, policy.Deny}, rule.Action) {
		source.Faultf(at.To("action"), "is allow, require_approval or deny, not %q", rule.Action)
	}
	for key, patterns := range map[string]policy.Patterns{"tools": rule.Tools, "agents": rule.Agents} {
		if patterns != nil && len(patterns) == 0 {
			source.Faultf(at.To(key), "is empty; leave it out to match everything")
		}
		checkPatterns(source, at.To(key), patterns)
	}
}

func checkPatterns(source *configfile.File, at configfile.Path, patterns policy.Patterns) {
	for i, pattern := range patterns {
		if !glob.Valid(pattern) {
			source.Faultf(at.To(i), "%q is not a name or a glob such as crm_*", pattern)
		}
	}
}

func (f File) checkKeys(source *configfile.File) {
	for i, key := range f.Auth.Keys {
		at := configfile.Path{"auth", "keys", i}
		if key.Name == "" || key.Name == access.Temporal {
			source.Faultf(at.To("name"), "must be set, and cannot be %q", access.Temporal)
		}
		if key.Key == "" {
			source.Faultf(at.To("key"), "is empty")
		} else if slices.ContainsFunc(f.Auth.Keys[:i], func(earlier access.Key) bool { return earlier.Key == key.Key }) {
			source.Faultf(at.To("key"), "is the same as an earlier key")
		}
		if !key.HasBuiltInRole() {
			source.Faultf(at.To("roles"), "needs one of submitter, approver, auditor and admin")
		}
	}
}

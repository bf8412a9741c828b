// Package ruleset judges and explains calls outside an orchestrator, by the policies and totals of a file or of a server.
package ruleset

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/policy"
)

// Written are the sections of a file that say how calls are judged.
type Written struct {
	Strict   bool                    `json:"strict" doc:"Refuse the file for what would otherwise be a warning."`
	Policies []policy.Rule           `json:"policies"`
	Totals   map[string]policy.Total `json:"totals" doc:"Running totals across tasks, which policy can read."`
	// Version is that of the policies, if they are stored ones.
	Version int `json:"-"`
}

// Load reads the orchestrator's file or one for apply. It needs only the variables that the policies and totals name.
func Load(name string) (w Written, warnings []string, err error) {
	source, err := configfile.LoadSections(name, &w)
	if err != nil {
		return w, nil, err
	}
	w.Check(source)
	return w, source.Warnings(), source.Err()
}

// Check notes the faults in the file that w was read from.
func (w Written) Check(source *configfile.File) {
	source.Strict = w.Strict
	policy.Check(source, w.Policies, w.Totals)
}

// IsEmpty reports whether the file has neither section.
func (w Written) IsEmpty() bool { return w.Policies == nil && w.Totals == nil }

// Over returns what would be in force if w were applied.
func (w Written) Over(inForce Written) Written {
	if w.Policies == nil {
		w.Policies, w.Version = inForce.Policies, inForce.Version
	}
	totals := map[string]policy.Total{}
	maps.Copy(totals, inForce.Totals)
	maps.Copy(totals, w.Totals)
	w.Totals = totals
	return w
}

// InForce fetches what a server judges by.
func InForce(ctx context.Context, server *client.Client) (Written, error) {
	w := Written{Totals: map[string]policy.Total{}}
	for d, err := range server.Definitions(ctx) {
		switch d.Kind {
		case "policy":
			w.Version = d.Version
			w.Policies, err = stored[[]policy.Rule](ctx, server, d.Kind, d.Name, d.Version)
		case "total":
			w.Totals[d.Name], err = stored[policy.Total](ctx, server, d.Kind, d.Name, d.Version)
		}
		if err != nil {
			return w, err
		}
	}
	return w, nil
}

// Stored fetches one version of the policies, with no totals. Version 0 has no rules.
func Stored(ctx context.Context, server *client.Client, version int) (w Written, err error) {
	if w.Version = version; version > 0 {
		w.Policies, err = stored[[]policy.Rule](ctx, server, "policy", "policies", version)
	}
	return w, err
}

func stored[T any](ctx context.Context, server *client.Client, kind, name string, version int) (content T, _ error) {
	for d, err := range server.Versions(ctx, kind, name) {
		if err != nil {
			return content, err
		}
		if d.Version == version {
			return content, json.Unmarshal(d.Content, &content)
		}
	}
	return content, fmt.Errorf("the server has no version %d of the %s %q", version, kind, name)
}

// Set is ready to judge.
type Set struct {
	Policy policy.Policy
	// Totals are sorted by name.
	Totals []policy.CompiledTotal

	factNames []string
}

// Compile prepares the expressions.
func (w Written) Compile() (s Set, err error) {
	if s.Policy, err = policy.Compile(w.Policies); err != nil {
		return s, err
	}
	s.Policy.Version = w.Version
	for _, rule := range w.Policies {
		s.factNames = slices.AppendSeq(s.factNames, maps.Keys(rule.Facts))
	}
	slices.Sort(s.factNames)
	s.factNames = slices.Compact(s.factNames)
	for _, name := range slices.Sorted(maps.Keys(w.Totals)) {
		total, err := policy.CompileTotal(name, w.Totals[name])
		if err != nil {
			return s, err
		}
		s.Totals = append(s.Totals, total)
	}
	return s, nil
}

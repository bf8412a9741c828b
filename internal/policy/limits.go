package policy

import (
	"maps"

	"callyard.dev/callyard/internal/configfile"
)

const (
	// MaxTotals is how many totals may be in force.
	MaxTotals = 100
	// MaxFactBytes bounds a fact, which is written again with each change of its call.
	MaxFactBytes = 1 << 20
	// MaxFactItems bounds the list of a fact that has for_each or earlier.
	MaxFactItems   = 100
	maxFacts       = 16
	maxReasonBytes = 1000
)

// checkFactCounts takes a glob for a name, so it misses a tool that only two unlike globs share. [Policy.Facts] denies its calls.
func checkFactCounts(source *configfile.File, rules []Rule) {
	all := map[string]Fact{}
	for _, rule := range rules {
		maps.Copy(all, rule.Facts)
	}
	if len(all) <= maxFacts {
		return
	}
	const bytesPerMatch = 256
	for _, rule := range rules {
		if len(rule.Facts) == 0 {
			continue
		}
		for _, tool := range orElse(rule.Tools, "*") {
			for _, agent := range orElse(rule.Agents, "") {
				if !source.Spend(bytesPerMatch*len(rules)) || hasTooManyFacts(source, rules, tool, agent) {
					return
				}
			}
		}
	}
}

func hasTooManyFacts(source *configfile.File, rules []Rule, tool, agent string) bool {
	facts := map[string]Fact{}
	for i, rule := range rules {
		if rule.names(tool, agent) {
			maps.Copy(facts, rule.Facts)
		}
		if len(facts) > maxFacts {
			source.Faultf(configfile.Path{"policies", i, "facts"}, "gives %q %d facts, and the limit for a tool is %d", tool, len(facts), maxFacts)
			return true
		}
	}
	return false
}

func orElse(patterns Patterns, otherwise string) Patterns {
	if len(patterns) == 0 {
		return Patterns{otherwise}
	}
	return patterns
}

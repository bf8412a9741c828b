package policy

import (
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
)

// fact checks one of a rule's facts.
func (c checker) fact(at configfile.Path, name string, all map[string]Fact) {
	fact := all[name]
	c.name(at, "facts", name)
	looksUp := fact.Call != "" || fact.Args != nil || fact.ForEach != ""
	switch {
	case fact.Earlier != nil && (looksUp || fact.Value != ""), fact.Value != "" && looksUp:
		c.source.Faultf(at, "can have only one of call, earlier and value; args and for_each go with call")
	case fact.Earlier != nil:
		c.earlier(at.To("earlier"), fact.Earlier)
	case fact.Value != "":
		c.valueIn(DuringCall, at.To("value"), fact.Value)
	default:
		c.invocation(at, fact.scopeOfArgs(), Invocation{fact.Call, fact.Args})
		if list := c.valueIn(DuringCall, at.To("for_each"), fact.ForEach); list != nil && !list.MayGiveList() {
			c.source.Faultf(at.To("for_each"), "must give a list, such as args.item_ids")
		}
	}
	if slices.Contains(fact.uses(), anyName) {
		c.source.Faultf(at, "must name each fact that it reads, as in facts.order, so that those can be found first")
	} else if len(all) <= maxFacts && usesItself(name, all) {
		c.source.Faultf(at, "needs its own value, directly or through another fact")
	}
	for i, path := range fact.Watch {
		// Such a path would find nothing both times, and so never see a change.
		if slices.Contains(strings.Split(path, "."), "") || strings.ContainsAny(path, "[]{}*,") || strings.HasPrefix(path, "facts."+name+".") {
			c.source.Faultf(at.To("watch", i), "%q is no path inside the result; write one such as status, or lines.price for the price of each line", path)
		}
	}
}

func (c checker) earlier(at configfile.Path, tools []string) {
	if len(tools) == 0 || len(tools) > maxFacts {
		c.source.Faultf(at, "must name from 1 to %d tools, whose calls the fact lists", maxFacts)
	}
	for i, tool := range tools {
		if !contracts.ValidToolName(tool) {
			c.source.Faultf(at.To(i), "is the name of one tool, and no glob or expression")
		}
	}
}

func (f Fact) uses() []string {
	return namesRead("facts", append(expr.SourcesIn(f.Args), f.ForEach, f.Value)...)
}

// usesItself sees only one rule. [Policy.Facts] denies a call whose facts form a circle across rules.
func usesItself(name string, all map[string]Fact) bool {
	seen := map[string]bool{}
	for next := all[name].uses(); len(next) > 0; next = next[1:] {
		if !seen[next[0]] {
			seen[next[0]], next = true, append(next, all[next[0]].uses()...)
		}
	}
	return seen[name]
}

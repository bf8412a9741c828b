package policy

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
)

// LookUp is a call that policy makes itself, to a read tool. Or its Tool is [EarlierCalls], and its Arguments list the names of tools.
type LookUp struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

// EarlierCalls is no tool's name. The task's own record answers such a look-up, with a list of [EarlierCall].
const EarlierCalls = "(earlier calls)"

// EarlierCall is a call of the task that has succeeded.
type EarlierCall struct {
	Tool   string          `json:"tool"`
	Args   json.RawMessage `json:"args"`
	Result json.RawMessage `json:"result"`
}

type compiledFact struct {
	Fact
	args           expr.Template
	forEach, value *expr.Expr
	// uses names the other facts that it reads.
	uses []string
}

func (c *compiler) fact(fact Fact) compiledFact {
	compiled := compiledFact{
		Fact: fact, args: c.arguments(fact.scopeOfArgs(), Invocation{fact.Call, fact.Args}),
		forEach: c.expression(DuringCall.Compile, fact.ForEach), value: c.expression(DuringCall.Compile, fact.Value),
	}
	sources := []string{fact.ForEach, fact.Value}
	for _, e := range compiled.args.Expressions {
		sources = append(sources, e.Source)
	}
	compiled.uses = namesRead("facts", sources...)
	return compiled
}

func (f Fact) scopeOfArgs() expr.Scope {
	if f.ForEach != "" {
		return forItem
	}
	return DuringCall
}

// factsOf has the facts of every rule that names the tool. Of two with one name, the first holds.
func (p Policy) factsOf(tool, agent string) (facts map[string]compiledFact) {
	for _, rule := range slices.Backward(p.rules) {
		if rule.facts == nil || !rule.names(tool, agent) {
			continue
		}
		if facts == nil {
			facts = map[string]compiledFact{}
		}
		maps.Copy(facts, rule.facts)
	}
	return facts
}

// Changes lists the watched members in which the call's facts differ from those that were seen before.
func (p Policy) Changes(call Subject, seen map[string]json.RawMessage) (changes []api.FactChange) {
	facts := p.factsOf(call.Tool, call.Agent)
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		if seen[name] == nil {
			continue
		}
		var before, after any
		_, _ = jsonx.Unmarshal(seen[name], &before), jsonx.Unmarshal(call.Facts[name], &after) // results are JSON
		for _, path := range facts[name].Watch {
			if was, is := Member(before, path), Member(after, path); !jsonx.Equal(was, is) {
				changes = append(changes, api.FactChange{Fact: name, Member: path, Was: jsonx.Must(was), Is: jsonx.Must(is)})
			}
		}
	}
	return changes
}

// Member returns what a path such as customer.id names in decoded JSON, or nil. A path that meets a list goes on in each item.
func Member(value any, path string) any {
	switch value := value.(type) {
	case []any:
		members := make([]any, len(value))
		for i, item := range value {
			members[i] = Member(item, path)
		}
		return members
	case map[string]any:
		first, rest, nested := strings.Cut(path, ".")
		if member, found := value[path]; found || !nested {
			return member
		}
		return Member(value[first], rest)
	}
	return nil
}

package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
)

// LookUp is a call that policy makes itself, to a read tool.
type LookUp struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

type compiledFact struct {
	Fact
	args expr.Template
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

// Facts returns, by name, what must be looked up before the call is judged.
func (p Policy) Facts(call Subject) (map[string]LookUp, error) {
	facts := p.factsOf(call.Tool, call.Agent)
	if facts == nil {
		return nil, nil
	} else if len(facts) > maxFacts {
		return nil, fmt.Errorf("the rules give it %d facts, and the limit for a tool is %d", len(facts), maxFacts)
	}
	lookUps, variables := map[string]LookUp{}, call.variables()
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		arguments, err := facts[name].args.Fill(variables)
		if err != nil {
			return nil, fmt.Errorf("the fact %s cannot be looked up: %w", name, err)
		}
		lookUps[name] = LookUp{facts[name].Call, arguments}
	}
	return lookUps, nil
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

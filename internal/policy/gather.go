package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
)

// Source gives the result of a look-up, if it has it. The name is that of the fact, or such as products[0] for an item of one.
type Source func(name string, lookUp LookUp) (result json.RawMessage, found bool)

// Gathered is how far a source takes the facts of a call.
type Gathered struct {
	// Known has the facts that are complete.
	Known map[string]json.RawMessage
	// Found are the look-ups that the source has answered, and Wanted those that it has not.
	Found, Wanted map[string]LookUp
	// Unknown names the other facts: those with a look-up that is wanted, or with a fault, and all that use them.
	Unknown []string
}

// ItemOf takes the name of a look-up apart. The index is -1 unless it is for an item.
func ItemOf(name string) (fact string, index int) {
	fact, place, isItem := strings.Cut(name, "[")
	if !isItem {
		return fact, -1
	}
	index, _ = strconv.Atoi(strings.TrimSuffix(place, "]")) // forEach has written it
	return fact, index
}

// Facts works out all of a call's facts that it can. Once the source also has what is wanted, another try gets further.
// The error is about the first fact with a fault, and the others are gathered all the same.
func (p Policy) Facts(call Subject, source Source) (Gathered, error) {
	facts := p.factsOf(call.Tool, call.Agent)
	if facts == nil {
		return Gathered{}, nil
	} else if len(facts) > maxFacts {
		return Gathered{}, fmt.Errorf("the rules give it %d facts, and the limit for a tool is %d", len(facts), maxFacts)
	}
	g := gatherer{facts: facts, source: source, variables: call.variables()}
	g.Known, g.Found, g.Wanted = map[string]json.RawMessage{}, map[string]LookUp{}, map[string]LookUp{}
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		g.gather(name, nil)
	}
	return g.Gathered, g.err
}

type gatherer struct {
	Gathered
	facts     map[string]compiledFact
	source    Source
	variables expr.Variables
	err       error
}

// errWaits is for a fact that needs something which is not known yet.
var errWaits = errors.New("it is not known yet")

// gather is told which facts wait for this one.
func (g *gatherer) gather(name string, waiting []string) (known bool) {
	if _, known = g.Known[name]; known || slices.Contains(g.Unknown, name) {
		return known
	}
	value, err := g.valueOf(name, waiting)
	if err == nil {
		g.Known[name] = value
		return true
	}
	if !errors.Is(err, errWaits) {
		g.err = cmp.Or(g.err, fmt.Errorf("the fact %s cannot be looked up: %w", name, err))
	}
	g.Unknown = append(g.Unknown, name)
	return false
}

func (g *gatherer) valueOf(name string, waiting []string) (value json.RawMessage, err error) {
	if slices.Contains(waiting, name) {
		return nil, errors.New("it needs its own value")
	}
	fact, used := g.facts[name], map[string]json.RawMessage{}
	for _, other := range fact.uses {
		if _, defined := g.facts[other]; !defined {
			continue // the expression may ask whether it is there
		}
		if !g.gather(other, append(waiting, name)) {
			return nil, errWaits
		}
		used[other] = g.Known[other]
	}
	g.variables["facts"] = used
	switch {
	case fact.value != nil:
		value, err = fact.value.Value(g.variables)
	case fact.Earlier != nil:
		value, err = g.earlier(name, fact)
	case fact.forEach != nil:
		value, err = g.forEach(name, fact)
	default:
		value, err = g.call(name, fact)
	}
	if len(value) > MaxFactBytes {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d", len(value), MaxFactBytes)
	}
	return value, err
}

func (g *gatherer) earlier(name string, fact compiledFact) (json.RawMessage, error) {
	list, err := g.ask(name, LookUp{EarlierCalls, jsonx.Must(fact.Earlier)})
	var calls []json.RawMessage
	if _ = json.Unmarshal(list, &calls); len(calls) > MaxFactItems {
		return nil, fmt.Errorf("the task has made more than %d such calls, which is the limit", MaxFactItems)
	}
	return list, err
}

func (g *gatherer) forEach(name string, fact compiledFact) (json.RawMessage, error) {
	list, err := fact.forEach.Value(g.variables)
	var items []json.RawMessage
	switch {
	case err != nil:
		return nil, err
	case json.Unmarshal(list, &items) != nil || items == nil:
		return nil, fmt.Errorf("%s gives no list", fact.ForEach)
	case len(items) > MaxFactItems:
		return nil, fmt.Errorf("%s has %d items, and the limit is %d", fact.ForEach, len(items), MaxFactItems)
	}
	var waits error
	for i, item := range items {
		g.variables["item"] = item
		if items[i], err = g.call(fmt.Sprintf("%s[%d]", name, i), fact); errors.Is(err, errWaits) {
			waits = err
		} else if err != nil {
			return nil, err
		}
	}
	return jsonx.Must(items), waits
}

func (g *gatherer) call(name string, fact compiledFact) (json.RawMessage, error) {
	arguments, err := fact.args.Fill(g.variables)
	if err != nil {
		return nil, err
	}
	return g.ask(name, LookUp{fact.Call, arguments})
}

func (g *gatherer) ask(name string, lookUp LookUp) (json.RawMessage, error) {
	result, found := g.source(name, lookUp)
	if !found {
		g.Wanted[name] = lookUp
		return nil, errWaits
	}
	g.Found[name] = lookUp
	return result, nil
}

package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
)

// piece is a call, or what one chunk says about it.
type piece struct {
	index, id, name, arguments string
	opaque                     object
}

func readPiece(wire map[string]json.RawMessage) (piece, error) {
	function := wire
	if present(wire["function"]) {
		function = nil
		if err := json.Unmarshal(wire["function"], &function); err != nil {
			return piece{}, err
		}
	}
	p := piece{index: textOf(wire["index"]), id: textOf(wire["id"]), name: textOf(function["name"]), arguments: textOf(function["arguments"])}
	for key, value := range wire {
		if isOpaque(key) && present(value) {
			p.opaque = mergeField(p.opaque, key, decode(value))
		}
	}
	for key, value := range function {
		if isOpaque(key) && present(value) && present(wire["function"]) {
			p.opaque = mergeField(p.opaque, "function", object{key: decode(value)})
		}
	}
	return p, nil
}

// assembly is a call of which more may come.
type assembly struct {
	index, id, name string
	fragments       []string
	opaque          object
}

// callAssembler sorts pieces into calls. Providers omit, repeat and reuse both
// index and id, so it also goes by whether a call's arguments are complete.
type callAssembler []*assembly

func (calls *callAssembler) add(p piece, whole bool) {
	if p.id == "" && p.name == "" && p.arguments == "" && p.opaque == nil {
		return
	}
	call := calls.continuedBy(p)
	if call == nil || whole {
		call = &assembly{index: p.index}
		*calls = append(*calls, call)
	}
	call.id = cmp.Or(call.id, p.id)
	if strings.HasPrefix(p.name, call.name) {
		call.name = p.name // said again, perhaps with more
	} else {
		call.name += p.name
	}
	if p.arguments != "" {
		call.fragments = append(call.fragments, p.arguments)
	}
	call.opaque = mergeObjects(call.opaque, p.opaque)
}

// continuedBy returns the call that a piece belongs to, or nil if it starts one.
func (calls callAssembler) continuedBy(p piece) *assembly {
	last := func(matches func(*assembly) bool) *assembly {
		for _, call := range slices.Backward(calls) {
			if matches(call) {
				return call
			}
		}
		return nil
	}
	sameIndex := func(c *assembly) bool { return p.index == "" || c.index == "" || c.index == p.index }
	call := last(func(c *assembly) bool { return p.id != "" && c.id == p.id && sameIndex(c) })
	if call == nil {
		call = last(sameIndex)
		switch {
		case call == nil && p.name == "":
			// The index has drifted, unless the id is a new one.
			return last(func(c *assembly) bool { return p.id == "" && !c.complete() || p.id != "" && c.id == p.id })
		case call == nil, p.id != "" && call.id != "" && (p.name != "" || call.complete()):
			return nil
		}
	}
	if p.name != "" && call.complete() && !call.restatedBy(p) {
		return nil
	}
	return call
}

func (a *assembly) complete() bool {
	return len(a.fragments) > 0 && strings.HasSuffix(strings.TrimSpace(a.fragments[len(a.fragments)-1]), "}") &&
		json.Valid([]byte(mendArguments(a.fragments)))
}

func (a *assembly) restatedBy(p piece) bool {
	arguments := mendArguments(a.fragments)
	return p.name == a.name && (p.id == "" || p.id == a.id) && (p.arguments == "" || p.arguments == arguments || arguments == "{}")
}

func (calls callAssembler) result() (result []api.ModelCall) {
	for _, call := range calls {
		result = append(result, api.ModelCall{
			ProviderID: call.id, Tool: strings.TrimSpace(call.name), Arguments: mendArguments(call.fragments), Opaque: store(call.opaque),
		})
	}
	return result
}

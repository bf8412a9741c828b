package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/model/fields"
)

// callDelta is a call, or what one chunk says about it.
type callDelta struct {
	index, id, name, arguments string
	opaque                     object
}

func readCallDelta(wire map[string]json.RawMessage) (callDelta, error) {
	function := wire
	if fields.Present(wire["function"]) {
		function = nil
		if err := json.Unmarshal(wire["function"], &function); err != nil {
			return callDelta{}, err
		}
	}
	d := callDelta{index: fields.Text(wire["index"]), id: fields.Text(wire["id"]), name: fields.Text(function["name"]), arguments: fields.Text(function["arguments"])}
	for key, value := range wire {
		if isOpaque(key) && fields.Present(value) {
			d.opaque = fields.Add(d.opaque, key, fields.Decode(value))
		}
	}
	for key, value := range function {
		if isOpaque(key) && fields.Present(value) && fields.Present(wire["function"]) {
			d.opaque = fields.Add(d.opaque, "function", object{key: fields.Decode(value)})
		}
	}
	return d, nil
}

// partialCall is a call of which more may come.
type partialCall struct {
	index, id, name string
	fragments       []string
	opaque          object

	// joined follows all the fragments, and latest the last one, for a provider whose fragments are cumulative.
	joined, latest             fields.Nesting
	notCumulative, endsInBrace bool
}

// maxNameBytes is more than any tool's name has.
const maxNameBytes = 1024

func (c *partialCall) addFragment(fragment string) {
	c.notCumulative = c.notCumulative || len(c.fragments) > 0 && !strings.HasPrefix(fragment, c.fragments[len(c.fragments)-1])
	c.fragments, c.latest = append(c.fragments, fragment), fields.Nesting{}
	c.joined.Add(fragment)
	c.latest.Add(fragment)
	c.endsInBrace = strings.HasSuffix(strings.TrimSpace(fragment), "}")
}

// callAssembler sorts deltas into calls. Providers omit, repeat and reuse both
// index and id, so it also goes by whether a call's arguments are complete.
type callAssembler []*partialCall

func (calls *callAssembler) add(d callDelta, whole bool) {
	if d.id == "" && d.name == "" && d.arguments == "" && d.opaque == nil {
		return
	}
	call := calls.continuedBy(d)
	if call == nil || whole {
		call = &partialCall{index: d.index}
		*calls = append(*calls, call)
	}
	call.id = cmp.Or(call.id, d.id)
	if strings.HasPrefix(d.name, call.name) {
		call.name = d.name // said again, perhaps with more
	} else if len(call.name) < maxNameBytes {
		call.name += d.name
	}
	if d.arguments != "" {
		call.addFragment(d.arguments)
	}
	call.opaque = fields.Merge(call.opaque, d.opaque)
}

// continuedBy returns the call that a delta belongs to, or nil if it starts one.
func (calls callAssembler) continuedBy(d callDelta) *partialCall {
	last := func(matches func(*partialCall) bool) *partialCall {
		for _, call := range slices.Backward(calls) {
			if matches(call) {
				return call
			}
		}
		return nil
	}
	sameIndex := func(c *partialCall) bool { return d.index == "" || c.index == "" || c.index == d.index }
	call := last(func(c *partialCall) bool { return d.id != "" && c.id == d.id && sameIndex(c) })
	if call == nil {
		call = last(sameIndex)
		switch {
		case call == nil && d.name == "":
			// The index has drifted, unless the id is a new one.
			return last(func(c *partialCall) bool { return d.id == "" && !c.complete() || d.id != "" && c.id == d.id })
		case call == nil, d.id != "" && call.id != "" && (d.name != "" || call.complete()):
			return nil
		}
	}
	if d.name != "" && call.complete() && !call.restatedBy(d) {
		return nil
	}
	return call
}

func (c *partialCall) complete() bool {
	return c.endsInBrace && (!c.joined.Open() || !c.notCumulative && !c.latest.Open())
}

// restatedBy is asked of a complete call. It keeps the joined arguments, so that no repeat of them is read twice.
func (c *partialCall) restatedBy(d callDelta) bool {
	if d.name != c.name || d.id != "" && d.id != c.id {
		return false
	}
	if d.arguments == "" {
		return true
	}
	arguments := model.JoinArguments(c.fragments)
	c.fragments, c.joined, c.notCumulative = nil, fields.Nesting{}, false
	c.addFragment(arguments)
	return d.arguments == arguments || arguments == "{}"
}

func (calls callAssembler) result() (result []api.ModelCall) {
	for _, call := range calls {
		result = append(result, api.ModelCall{
			ProviderID: call.id, Tool: strings.TrimSpace(call.name), Arguments: model.JoinArguments(call.fragments), Opaque: fields.Store(call.opaque),
		})
	}
	return result
}

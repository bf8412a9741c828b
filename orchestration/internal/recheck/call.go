package recheck

import (
	"cmp"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/model"
)

type object = map[string]any

// call is a valid call of a reply, and stays valid.
type call struct {
	written   api.ModelCall
	tool      schema.Tool
	arguments object
	// ofReply has the arguments of all of its reply's calls, as they were written.
	ofReply []any
}

// readCalls returns nil unless all are valid. An invalid call gets feedback instead, and a question to a person needs no check.
func readCalls(prompt model.Prompt, reply *api.ModelReply) (calls []call) {
	if reply == nil || len(reply.Calls) > maxCalls || model.WasCut(reply) {
		return nil
	}
	ofReply := make([]any, len(reply.Calls))
	for i, written := range reply.Calls {
		tool, offered := toolNamed(prompt, written.Tool)
		if !offered || builtin.Has(tool.Name) {
			return nil
		}
		arguments, err := tool.Schema.CheckWritten([]byte(written.Arguments))
		if err != nil {
			return nil
		}
		ofReply[i] = jsonx.Members(arguments)
		calls = append(calls, call{written, tool, jsonx.Members(arguments), ofReply})
	}
	return calls
}

func writeCalls(calls []call) (written []api.ModelCall) {
	for _, c := range calls {
		if before, _ := c.tool.Schema.CheckWritten([]byte(c.written.Arguments)); !jsonx.Equal(jsonx.Members(before), c.arguments) {
			c.written.Arguments = string(jsonx.Must(c.arguments))
		}
		written = append(written, c.written)
	}
	return written
}

func toolNamed(prompt model.Prompt, name string) (_ schema.Tool, offered bool) {
	at := slices.IndexFunc(prompt.Tools, func(tool schema.Tool) bool { return tool.Name == name })
	if at < 0 {
		return schema.Tool{}, false
	}
	return prompt.Tools[at], true
}

func (c call) hasToolOf(other call) bool { return c.tool.Name == other.tool.Name }

func (c call) equals(other call) bool {
	return c.hasToolOf(other) && jsonx.Equal(c.arguments, other.arguments)
}

// objectAt returns nil if the arguments have no object at the path.
func (c call) objectAt(path []string) object {
	members := c.arguments
	for _, name := range path {
		members, _ = members[name].(object)
	}
	return members
}

// set changes a member, or removes it for nil, unless that would make the call invalid.
func (c call) set(path []string, value any) {
	members, name := c.objectAt(path[:len(path)-1]), path[len(path)-1]
	before := maps.Clone(members)
	if members[name] = value; value == nil {
		delete(members, name)
	}
	if _, err := c.tool.Schema.Check(jsonx.Must(c.arguments)); err != nil {
		clear(members)
		maps.Copy(members, before)
	}
}

func parametersOf(tool schema.Tool) []schema.Parameter {
	return membersOf(schema.Outline(tool.Schema.Source()))
}

func membersOf(p schema.Parameter) []schema.Parameter {
	return slices.SortedFunc(slices.Values(p.Members), func(a, b schema.Parameter) int { return cmp.Compare(a.Name, b.Name) })
}

// answerOf returns nil if the reply has no value for the argument.
func answerOf(reply *api.ModelReply, argument string) any {
	if reply == nil {
		return nil
	}
	return jsonx.Members([]byte(model.Unfence(reply.Text)))[argument]
}

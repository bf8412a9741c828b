package recheck

import (
	"encoding/json"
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
}

// readCalls returns nil unless all are valid. An invalid call gets feedback instead, and a question to a person needs no check.
func readCalls(prompt model.Prompt, reply *api.ModelReply) (calls []call) {
	if reply == nil || len(reply.Calls) > maxCalls || model.WasCut(reply) {
		return nil
	}
	for _, written := range reply.Calls {
		tool, offered := toolNamed(prompt, written.Tool)
		if !offered || builtin.Has(tool.Name) {
			return nil
		}
		arguments, err := tool.Schema.CheckWritten([]byte(written.Arguments))
		if err != nil {
			return nil
		}
		calls = append(calls, call{written, tool, jsonx.Members(arguments)})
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

// with returns the call with other arguments, or as it is if they would make it invalid.
func (c call) with(arguments object) call {
	if _, err := c.tool.Schema.Check(jsonx.Must(arguments)); err == nil {
		c.arguments = arguments
	}
	return c
}

// repeats counts the calls that equal an earlier one.
func repeats(calls []call) (count int) {
	for i, each := range calls {
		if slices.ContainsFunc(calls[:i], each.equals) {
			count++
		}
	}
	return count
}

// parameter is a part of a tool's schema, as a small model is shown it.
type parameter struct {
	Description string               `json:"description"`
	Properties  map[string]parameter `json:"properties"`
	Required    []string             `json:"required"`
}

func parametersOf(s *schema.Schema) (root parameter) {
	_ = json.Unmarshal(s.In(schema.Plain), &root) // it was written in this shape
	return root
}

// answerOf returns nil if the reply has no value for the argument.
func answerOf(reply *api.ModelReply, argument string) any {
	if reply == nil {
		return nil
	}
	return jsonx.Members([]byte(model.Unfence(reply.Text)))[argument]
}

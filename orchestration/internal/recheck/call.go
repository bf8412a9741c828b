package recheck

import (
	"encoding/json"
	"slices"

	"callyard.dev/callyard/contracts"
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

func calledTools(offered []schema.Tool, calls []api.ModelCall) []schema.Tool {
	return slices.DeleteFunc(slices.Clone(offered), func(tool schema.Tool) bool {
		return !slices.ContainsFunc(calls, func(c api.ModelCall) bool { return c.Tool == tool.Name })
	})
}

// toolsToCheck returns those that a reply has called, or nil if it is not to be checked. A question to a person needs no check.
func toolsToCheck(prompt model.Prompt, reply *api.ModelReply) map[string]schema.Tool {
	tools := map[string]schema.Tool{}
	for _, tool := range calledTools(prompt.Tools, reply.Calls) {
		// The offered schema would also demand the bound arguments, which it does not show.
		shown, err := schema.Compile(tool.Schema.Source())
		if err != nil || builtin.Has(tool.Name) {
			return nil
		}
		tool.Schema = shown
		tools[tool.Name] = tool
	}
	return tools
}

// readCalls returns nil unless all are valid calls to the tools.
func readCalls(tools map[string]schema.Tool, reply *api.ModelReply) (calls []call) {
	if reply == nil || len(reply.Calls) > maxCalls || model.WasCut(reply) {
		return nil
	}
	for _, written := range reply.Calls {
		tool, known := tools[written.Tool]
		if !known {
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

func (c call) writes() bool { return c.tool.Effect != contracts.Read }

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

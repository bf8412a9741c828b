// Package toolrules holds the expressions in a tool's definition: those of its callback, and the one that shortens its results.
package toolrules

import (
	"cmp"
	"encoding/json"
	"fmt"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/expr"
)

var (
	afterResponse = expr.NewScope("response", "args", "call")
	afterResult   = expr.NewScope("result", "args")
)

// Rules are a tool's expressions. The zero value has none.
type Rules struct {
	key, shorten *expr.Expr
	pollArgs     expr.Template
	pollEnds     expr.Outcomes
}

// Compile returns the first mistake, with its place.
func Compile(tool contracts.Tool) (r Rules, first error) {
	note := func(err error, at string) {
		if err != nil {
			first = cmp.Or(first, fmt.Errorf("%s: %w", at, err))
		}
	}
	compile := func(with func(string) (*expr.Expr, error), source string, at string) *expr.Expr {
		if source == "" {
			return nil
		}
		compiled, err := with(source)
		note(err, at)
		return compiled
	}
	r.shorten = compile(afterResult.Compile, tool.Shorten, "shorten")
	if tool.Callback == nil {
		return r, first
	}
	r.key = compile(afterResponse.Compile, tool.Callback.Key, "callback.key")
	if poll := tool.Callback.Poll; poll != nil {
		var err error
		r.pollArgs, err = afterResponse.Arguments(poll.Args)
		note(err, "callback.poll.args")
		r.pollEnds.Succeeded = compile(afterResult.Condition, poll.Succeeded, "callback.poll.succeeded")
		r.pollEnds.Failed = compile(afterResult.Condition, poll.Failed, "callback.poll.failed")
	}
	return r, first
}

// AfterResponse returns what a trigger knows an accepted call by, and the arguments of its poll. Either is empty if the tool has none.
func (r Rules) AfterResponse(id string, args, response json.RawMessage) (key string, pollArgs json.RawMessage, err error) {
	variables := expr.Variables{"response": response, "args": args, "call": map[string]any{"id": id}}
	if r.key != nil {
		key, err = r.key.Key(variables)
	}
	if r.pollEnds.Succeeded != nil && err == nil {
		pollArgs, err = r.pollArgs.Fill(variables)
	}
	return key, pollArgs, err
}

// Polled reads the result of a poll.
func (r Rules) Polled(args, result json.RawMessage) (contracts.Outcome, error) {
	return r.pollEnds.Of(expr.Variables{"result": result, "args": args})
}

// Shorten returns what a model reads of a result, or nil if that is all of it.
func (r Rules) Shorten(args, result json.RawMessage) (json.RawMessage, error) {
	if r.shorten == nil {
		return nil, nil
	}
	return r.shorten.Value(expr.Variables{"result": result, "args": args})
}

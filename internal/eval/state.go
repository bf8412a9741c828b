package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
)

// maxDifferences are enough to see what has gone wrong.
const maxDifferences = 5

// statePattern is what a read must give once the conversation is over.
type statePattern struct {
	Tool      string          `json:"tool" doc:"A tool whose effect is read."`
	Arguments json.RawMessage `json:"arguments"`
	Equals    api.Value       `json:"equals"`
	Includes  map[string]any  `json:"includes" doc:"Members that the result has, at any depth. It may have others."`
	When      string          `json:"when" doc:"A condition over result."`

	when *expr.Expr
}

func (p statePattern) check(file *configfile.File, at configfile.Path) {
	switch {
	case p.Tool == "" || p.Equals == nil && p.Includes == nil && p.When == "":
		file.Faultf(at, "give a tool, and one or more of equals, includes and when")
	case len(p.Arguments) > 0 && p.Arguments[0] != '{':
		file.Faultf(at.To("arguments"), "are keys with values")
	}
}

func (p statePattern) String() string {
	return (&madeCall{tool: p.Tool, arguments: p.Arguments}).String()
}

func (p statePattern) misses(result api.Value) (misses []Miss) {
	if p.Equals != nil {
		misses = differences("result", decoded(p.Equals), decoded(result), false)
	}
	if p.Includes != nil {
		misses = append(misses, differences("result", p.Includes, decoded(result), true)...)
	}
	if p.when != nil {
		if holds, err := p.when.Holds(expr.Variables{"result": result}); err != nil {
			misses = append(misses, Miss{p.When, err.Error()})
		} else if !holds {
			misses = append(misses, Miss{p.When, string(result)})
		}
	}
	for i := range misses {
		misses[i].Expected = fmt.Sprintf("from %s: %s", p, misses[i].Expected)
	}
	return misses[:min(len(misses), maxDifferences)]
}

// absent stands for a member that an object does not have, which is not the same as null.
type absent struct{}

// differences names the places at which two values differ. With partly, an object may have more members than are wanted.
func differences(path string, want, got any, partly bool) (misses []Miss) {
	wanted, wantsObject := want.(map[string]any)
	members, isObject := got.(map[string]any)
	if !wantsObject || !isObject {
		if jsonx.Equal(want, got) {
			return nil
		}
		return []Miss{{path + " is " + shownValue(want), shownValue(got)}}
	}
	names := slices.Collect(maps.Keys(wanted))
	if !partly {
		names = slices.AppendSeq(names, maps.Keys(members))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		misses = append(misses, differences(path+"."+name, member(wanted, name), member(members, name), partly)...)
	}
	return misses
}

func member(object map[string]any, name string) any {
	if value, has := object[name]; has {
		return value
	}
	return absent{}
}

func shownValue(value any) string {
	if _, is := value.(absent); is {
		return "absent"
	}
	return string(jsonx.Must(value))
}

// store is the data that one run works on: a sandbox, or else the real data.
type store struct {
	server  *client.Client
	origin  api.Origin
	sandbox string
}

// call makes one with no model, and returns its task once that has ended. In a sandbox, it approves whatever is asked.
func (s store) call(ctx context.Context, tool string, arguments json.RawMessage) (api.Task, error) {
	conv := conversation{server: s.server, script: script{suitePeople: []person{{says: says{Decision: api.Approve}}}}}
	defer conv.cleanUp(ctx)
	err := conv.update(ctx, func() (api.Task, error) {
		return s.server.Call(ctx, api.NewCall{Tool: tool, Arguments: arguments, Origin: s.origin, Sandbox: s.sandbox})
	})
	if err == nil {
		err = conv.run(ctx)
	}
	if err == nil && conv.task.Status != api.Completed && conv.task.Status != api.Failed {
		err = fmt.Errorf("%s is %s", conv.task.ID, conv.task.Status)
	}
	return conv.task, err
}

// read is a dry run, so that it changes nothing whatever the tool's effect has become.
func (s store) read(ctx context.Context, tool string, arguments json.RawMessage) (api.Value, error) {
	s.origin.DryRun = true
	task, err := s.call(ctx, tool, arguments)
	switch {
	case err != nil:
	case task.Error != nil:
		err = task.Error
	case len(task.Previewed) > 0:
		err = errors.New("its effect is not read")
	default:
		return task.Output, nil
	}
	return nil, fmt.Errorf("reading the state with %s: %w", tool, err)
}

// check takes a tool's own error for a miss: what it was asked for may never have been made.
func (s store) check(ctx context.Context, patterns []statePattern) (misses []Miss, _ error) {
	for _, p := range patterns {
		switch result, err := s.read(ctx, p.Tool, p.Arguments); {
		case errors.Is(err, contracts.ToolError):
			misses = append(misses, Miss{"a result from " + p.String(), err.Error()})
		case err != nil:
			return nil, err
		default:
			misses = append(misses, p.misses(result)...)
		}
	}
	return misses, nil
}

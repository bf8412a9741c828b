package playbook

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// Run is how far one use of a playbook has come. It is stored between calls.
type Run struct {
	Input   json.RawMessage            `json:"input"`
	Results map[string]json.RawMessage `json:"results"`
	Errors  map[string]json.RawMessage `json:"errors"`
	// At is the current step, and Items are its parts: one, or one for each of a list.
	At    int            `json:"at"`
	Items list[item]     `json:"items,omitzero"`
	Done  list[doneStep] `json:"done,omitzero"`
	// Bytes counts the results, and the arguments of the undo calls.
	Bytes int `json:"bytes,omitempty"`
	// Failure is set once the run is to be undone.
	Failure string `json:"failure,omitempty"`
	// Undoes is set in the run of an undo task, and names the task that it undoes.
	Undoes string `json:"undoes,omitempty"`

	// inParts says that the run was loaded in parts. It then has decoded, until its input, results or errors change.
	inParts bool
	decoded *decoded
	// finished counts items at the start of the list that are known to need nothing more.
	finished int
}

// Start returns a run that has done nothing yet.
func Start(input json.RawMessage) Run {
	return Run{Input: input, Results: map[string]json.RawMessage{}, Errors: map[string]json.RawMessage{}}
}

// Clone returns a run that can be moved on without moving r.
func (r Run) Clone() Run {
	r.Results, r.Errors, r.Items, r.Done = maps.Clone(r.Results), maps.Clone(r.Errors), r.Items.clone(), r.Done.clone()
	return r
}

// Task is what a run knows of its task.
type Task struct {
	Context json.RawMessage
	User    string
	Tenant  string
	DryRun  bool
	// Bound inputs are the backend's word, so the user cannot correct them.
	Bound []string
	// Approved says that a person has approved the inputs, so nobody can.
	Approved bool
	// Allows reports whether policy lets the playbook run with corrected inputs.
	Allows func(input json.RawMessage) bool
}

// Action is a call that the run wants made.
type Action struct {
	// Slot comes back with the call's result.
	Slot      int
	Label     string
	Tool      string
	Arguments json.RawMessage
	Editable  []string
	// Fixed has the paths of the arguments that have no expression in them.
	Fixed []string
	// Fault is why the arguments could not be made. The call then fails with it.
	Fault *contracts.Error
	// Delay is a wait before the call, and Expires bounds its wait for an answer.
	Delay, Expires time.Duration
	// Undoes is the call that this one takes back.
	Undoes string
	Inherited
}

// Ended is the end of an action's call.
type Ended struct {
	Slot   int
	Call   string
	Result json.RawMessage
	Error  *contracts.Error
	// UndoByRule is set if policy says how to take the call back.
	UndoByRule func() (*Invocation, error)
	// Inner is the run of a playbook that the step has called.
	Inner *Run
}

// End is how a run has ended. Note tells of the steps whose failure it went past.
type End struct {
	Output json.RawMessage
	Error  *contracts.Error
	Note   string
}

// Runner moves a run through its program.
type Runner struct {
	*Run
	Program *Program
	Task    Task
}

func (r Runner) current() step { return r.Program.steps[r.At] }

// Model returns what the current step asks of the model.
func (r Runner) Model() (step string, _ Model) { return r.current().ID, *r.current().Model }

func (r Runner) variables() expr.Variables {
	context := r.Task.Context
	if context == nil {
		context = json.RawMessage("{}")
	}
	d, schema, input := r.decoded, r.Program.Tool.Schema, r.Input
	if d == nil {
		d = newDecoded(*r.Run)
	}
	d.findDecimals.Do(func() { d.decimals = expr.Reuse(func() []string { return schema.TextWhereNumbersFit(input) }) })
	return expr.Variables{"input": d.input, "steps": d.results, "errors": r.Errors, "context": context, "user": r.Task.User, "tenant": r.Task.Tenant, expr.Decimals: d.decimals}
}

// setResult ends the current step.
func (r Runner) setResult(result json.RawMessage) {
	r.Results[r.current().ID] = result
	r.At, r.Items, r.finished, r.decoded = r.At+1, list[item]{}, 0, nil
}

// Next returns the calls to make now, or the end. With neither, the run waits for calls that are under way.
func (r Runner) Next() ([]Action, *End) {
	for {
		switch {
		case r.isUndoing() && r.busy() > 0:
			return nil, nil
		case r.isUndoing():
			return r.undoNext()
		case r.At == len(r.Program.steps):
			if end := r.end(); end != nil {
				return nil, end
			}
		case r.Items.IsZero():
			r.beginStep()
		default:
			if actions := r.startItems(); len(actions) > 0 || r.busy() > 0 {
				return actions, nil
			}
			r.endStep()
		}
	}
}

func (r Runner) beginStep() {
	s := r.current()
	wanted, values, err := s.plan(r.variables())
	switch {
	case err != nil:
		r.Failure = fmt.Sprintf("step %s failed: %v", s.ID, err)
	case !wanted:
		r.setResult(json.RawMessage("null"))
	case len(values) == 0:
		r.setResult(json.RawMessage("[]"))
	default:
		items := make([]item, len(values))
		for i, value := range values {
			items[i].Value = value
		}
		r.Items = listOf(items)
	}
}

// plan says whether the step runs, and for which values.
func (s step) plan(variables expr.Variables) (wanted bool, values []json.RawMessage, err error) {
	if s.when != nil {
		if wanted, err = s.when.Holds(variables); !wanted {
			return false, nil, err
		}
	}
	if s.forEach == nil {
		return true, make([]json.RawMessage, 1), nil
	}
	list, err := s.forEach.Value(variables)
	if err == nil && (json.Unmarshal(list, &values) != nil || len(values) > maxItems) {
		err = fmt.Errorf("for_each must give a list of at most %d items", maxItems)
	}
	return true, values, err
}

func (r Runner) endStep() {
	s, results := r.current(), make([]json.RawMessage, r.Items.len())
	for i, it := range r.Items.all() {
		if results[i] = it.Result; it.Error != nil {
			r.Errors[s.ID] = jsonx.Must(it.Error)
		}
	}
	if s.forEach == nil {
		r.setResult(jsonx.Must(results[0]))
	} else {
		r.setResult(jsonx.Must(results))
	}
}

// end returns nil if the output cannot be made, which fails the run.
func (r Runner) end() *End {
	end := &End{Output: jsonx.Must(r.Results)}
	var err error
	if r.Program.output != nil {
		end.Output, err = r.Program.output.Fill(r.variables())
	}
	if err != nil {
		r.Failure = fmt.Sprintf("its output failed: %v", err)
		return nil
	}
	if len(r.Errors) > 0 {
		end.Note = "The playbook went on although these steps failed, wholly or for some items: " + text.Clip(string(jsonx.Must(r.Errors)), maxQuoteBytes)
	}
	return end
}

// Finish gives the run the result of an action.
func (r Runner) Finish(ended Ended) {
	if ended.Slot < 0 {
		r.finishUndo(ended)
	} else {
		r.finishItem(ended)
	}
}

// AsksAboutFailure reports whether an action is a correction or a handoff, and not the step's own call.
func (r Runner) AsksAboutFailure(a Action) bool { return a.Slot >= 0 && r.Items.at(a.Slot).Phase != "" }

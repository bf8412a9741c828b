package playbook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/text"
)

// doneStep is a step, or an item of one, that has been done. In an undo task's run, it is a call of the task to be undone.
type doneStep struct {
	Label string `json:"label"`
	// Call has done it. A run of an earlier release does not say.
	Call string `json:"call,omitempty"`
	// Undo is the call that takes it back, until that has been made. Its arguments are fixed when the step ends.
	Undo *Invocation `json:"undo,omitempty"`
	// Later is one that this run will not make, or has made in vain, and that an undo task may.
	Later      *Invocation `json:"later,omitempty"`
	Undoing    bool        `json:"undoing,omitempty"`
	Undone     bool        `json:"undone,omitempty"`
	UndoFailed string      `json:"undo_failed,omitempty"`

	Inherited
	Entry api.UndoEntry `json:"entry,omitzero"`
}

// Inherited is what an undo call takes from a call of another task. A playbook's own calls take theirs from the playbook.
type Inherited struct {
	Bound     map[string]string `json:"bound,omitempty"`
	Sensitive []string          `json:"sensitive,omitempty"`
}

// doneStepsOf takes over the steps of an inner playbook that has no undo as a whole, so that a later failure takes them back one by one.
func (r Runner) doneStepsOf(ended Ended) []doneStep {
	if s := r.current(); ended.Inner == nil || ended.Inner.Done.IsZero() || s.Undo != nil || s.Keep || ended.UndoByRule != nil {
		return []doneStep{r.doneStepOf(ended)}
	}
	inner := ended.Inner.Done.all()
	for i := range inner {
		inner[i].Label = r.label(ended.Slot) + "/" + inner[i].Label
	}
	return inner
}

// noteStepsOf lets this run tell what an inner playbook that has failed has left in effect. That one has undone what it could.
func (r Runner) noteStepsOf(ended Ended) {
	for _, done := range cmp.Or(ended.Inner, &Run{}).Done.all() {
		r.Done.add(doneStep{Label: r.label(ended.Slot) + "/" + done.Label, Undone: done.Undone})
	}
}

func (r Runner) doneStepOf(ended Ended) doneStep {
	s := r.current()
	done := doneStep{Label: r.label(ended.Slot), Call: ended.Call}
	var err error
	switch {
	case s.Undo != nil:
		done.Undo, err = r.fillUndo(ended.Slot, ended.Result)
	case !s.Keep && ended.UndoByRule != nil:
		done.Undo, err = ended.UndoByRule()
	}
	if err != nil {
		done.UndoFailed = err.Error()
	}
	if s.Keep {
		done.Undo, done.Later = nil, done.Undo
	}
	return done
}

// fillUndo returns the current step's own undo for one of its items.
func (r Runner) fillUndo(slot int, result json.RawMessage) (*Invocation, error) {
	s := r.current()
	variables := r.withItem(r.variables(), slot)
	results := maps.Clone(variables["steps"].(map[string]expr.Reused))
	results[s.ID] = expr.Reuse(result)
	variables["steps"], variables["result"] = results, result
	args, err := s.undo.Fill(variables)
	if err != nil {
		return nil, err
	}
	return &Invocation{s.Undo.Call, args, s.Undo.Editable}, nil
}

func (d doneStep) undoBytes() int {
	if undo := cmp.Or(d.Undo, d.Later); undo != nil {
		return len(undo.Args)
	}
	return 0
}

func (r Runner) finishUndo(ended Ended) {
	done := r.Done.edit(^ended.Slot)
	if r.Undoes != "" {
		done.Entry = r.entryAfter(done.Entry, ended)
	}
	if done.Undoing, done.Undone = false, ended.Error == nil; !done.Undone {
		done.Later, done.UndoFailed = done.Undo, ended.Error.Message
	}
	done.Undo = nil
}

// undoNext takes back one step at a time, the latest first. One that fails does not stop the others.
func (r Runner) undoNext() ([]Action, *End) {
	for i := r.Done.len() - 1; i >= 0; i-- {
		done := r.Done.at(i)
		if done.Undoing {
			return nil, nil
		}
		if undo := done.Undo; undo != nil {
			r.Done.edit(i).Undoing = true
			return []Action{{
				Slot: ^i, Label: UndoLabel(done.Label), Tool: undo.Call, Arguments: undo.Args, Editable: undo.Editable, Undoes: done.Call, Inherited: done.Inherited,
			}}, nil
		}
	}
	if r.Undoes != "" {
		return nil, r.report()
	}
	return nil, &End{Error: contracts.Errorf(contracts.PlaybookFailed, "Playbook %s stopped, because %s\n%s", r.Program.Name, r.Failure, r.Progress())}
}

// UndoLabel is the step of the call that takes back the one with the given label.
func UndoLabel(label string) string { return "undo " + label }

// Progress says what was done, and what was undone.
func (r *Run) Progress() string {
	var stands, undone, stuck []string
	for _, done := range r.Done.all() {
		if done.Undone {
			undone = append(undone, done.Label)
			continue
		}
		if stands = append(stands, done.Label); done.UndoFailed != "" && r.isUndoing() {
			stuck = append(stuck, fmt.Sprintf("%s (%s)", done.Label, text.Clip(done.UndoFailed, 200)))
		}
	}
	progress := "Done, and still in effect: " + listed(stands) + " Done, and undone: " + listed(undone)
	if len(stuck) > 0 {
		progress += " The undo failed for: " + listed(stuck)
	}
	return progress
}

func (r *Run) isUndoing() bool { return r.Failure != "" || r.Undoes != "" }

func listed(labels []string) string {
	const most = 100
	if len(labels) > most {
		labels = append(labels[:most], fmt.Sprintf("and %d more", len(labels)-most))
	}
	return cmp.Or(strings.Join(labels, ", "), "nothing") + "."
}

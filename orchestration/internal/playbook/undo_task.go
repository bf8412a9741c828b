package playbook

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// An undo task has a run with no program. It begins where a playbook stands that has failed: with a list of what was done.

// Reversal is one call of the task to be undone. With no Undo, its entry says why none is made.
type Reversal struct {
	api.UndoEntry
	Undo *Invocation
	Inherited
}

// StartUndo returns a run that makes a plan's calls, which has the latest first.
func StartUndo(task string, plan []Reversal) Run {
	run := Run{Undoes: task}
	for _, next := range slices.Backward(plan) {
		done := doneStep{
			Label: cmp.Or(next.Step, next.Tool), Call: next.Call, Undo: next.Undo, Undone: next.Status == api.UndoDoneBefore,
			Inherited: next.Inherited, Entry: next.UndoEntry,
		}
		run.Done.add(done)
		run.Bytes += len(jsonx.Must(done))
	}
	return run
}

func (r Runner) entryAfter(entry api.UndoEntry, ended Ended) api.UndoEntry {
	switch entry.UndoCall = ended.Call; {
	case ended.Error != nil:
		entry.Status, entry.Reason = api.UndoFailed, text.Clip(ended.Error.Message, maxQuoteBytes)
	case r.Task.DryRun:
		entry.Status = api.UndoPlanned
	default:
		entry.Status = api.UndoDone
	}
	return entry
}

func (r Runner) report() *End {
	report := api.UndoReport{Task: r.Undoes, Calls: []api.UndoEntry{}}
	for _, done := range slices.Backward(r.Done.all()) {
		if report.Calls = append(report.Calls, done.Entry); done.Entry.Status.Remains() {
			report.Remaining++
		}
	}
	return &End{Output: jsonx.Must(report)}
}

// HasOwnUndo reports whether a call with the given label is that of a step which has an undo of its own.
func (p *Program) HasOwnUndo(label, tool string) bool {
	id, _, _ := strings.Cut(label, "[")
	// A correction and a handoff have their step's label too.
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.ID == id && s.tool == tool && s.Undo != nil })
}

// OwnUndo returns the filled-in undo of a step that has one and has succeeded, in a run that has ended.
func (r Runner) OwnUndo(label string, slot int, result json.RawMessage) (*Invocation, error) {
	for i := range r.Done.len() {
		if done := r.Done.at(i); done.Label != label {
			continue
		} else if undo := cmp.Or(done.Undo, done.Later); undo != nil {
			return undo, nil
		}
		return nil, errors.New(r.Done.at(i).UndoFailed)
	}
	// The run was cancelled before it heard of the result, so it still stands at that step.
	if slot >= r.Items.len() || r.label(slot) != label {
		return nil, errors.New("the playbook had gone on without this call's result")
	}
	return r.fillUndo(slot, result)
}

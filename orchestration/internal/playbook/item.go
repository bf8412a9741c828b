package playbook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/argpath"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolnames"
)

const maxQuoteBytes = 2000

// phase is what an item needs next. The zero value is the step's own call.
type phase string

const (
	correcting phase = "correcting"
	handingOff phase = "handing off"
	finished   phase = "finished"
)

// item is one run of a step, with its retries and corrections.
type item struct {
	Value json.RawMessage `json:"value,omitempty"`
	Phase phase           `json:"phase,omitempty"`
	Busy  bool            `json:"busy,omitempty"`

	Retries     int `json:"retries,omitempty"`
	Corrections int `json:"corrections,omitempty"`
	// ToAsk are the inputs that the user has yet to correct.
	ToAsk []string `json:"to_ask,omitempty"`

	Result json.RawMessage  `json:"result,omitempty"`
	Error  *contracts.Error `json:"error,omitempty"`
}

// unfinished visits the items that need more, in their order.
func (r Runner) unfinished(visit func(slot int, it *item) bool) {
	for r.finished < r.Items.len() && r.Items.at(r.finished).Phase == finished {
		r.finished++
	}
	for slot, end := r.finished, r.Items.len(); slot < end; slot++ {
		if it := r.Items.at(slot); it.Phase != finished && !visit(slot, it) {
			return
		}
	}
}

func (r Runner) busy() (count int) {
	for _, it := range r.unfinished {
		if it.Busy {
			count++
		} else if it.Phase == "" && it.Error == nil && it.Corrections == 0 {
			break // items begin in their order, and this one has not
		}
	}
	return count
}

func (r Runner) label(slot int) string {
	if r.current().forEach == nil {
		return r.current().ID
	}
	return fmt.Sprintf("%s[%d]", r.current().ID, slot)
}

// withItem sets an item's variables. Items share the others, so that earlier results are decoded once.
func (r Runner) withItem(variables expr.Variables, slot int) expr.Variables {
	variables["item"], variables["index"] = r.Items.at(slot).Value, slot
	return variables
}

func (r Runner) startItems() (actions []Action) {
	free, variables := max(r.current().Parallel, 1)-r.busy(), r.variables()
	for slot, it := range r.unfinished {
		if len(actions) >= free {
			break
		} else if !it.Busy {
			r.Items.edit(slot).Busy, actions = true, append(actions, r.action(slot, variables))
		}
	}
	return actions
}

func (r Runner) action(slot int, variables expr.Variables) (a Action) {
	s, it := r.current(), r.Items.at(slot)
	a = Action{Slot: slot, Label: r.label(slot), Tool: s.tool, Editable: s.Editable}
	switch it.Phase {
	case correcting:
		a.Tool, a.Arguments = toolnames.AskUser, jsonx.Must(Ask{
			Question: fmt.Sprintf("%s\nPlease give the correct %s.", text.Clip(it.Error.Message, maxQuoteBytes), it.ToAsk[0]),
		})
	case handingOff:
		a.Tool, a.Arguments = toolnames.Handoff, jsonx.Must(map[string]string{
			"reason":  text.Clip(it.Error.Message, maxQuoteBytes),
			"summary": text.Clip(fmt.Sprintf("Step %s of %s has failed. Your answer stands for its result. %s", a.Label, r.Program.Name, r.Progress()), maxQuoteBytes),
		})
	default:
		var err error
		if a.Arguments, err = s.args.Fill(r.withItem(variables, slot)); err != nil {
			a.Fault = contracts.Errorf(contracts.InvalidArguments, "%v", err)
		}
		if a.Fixed = s.fixed; it.Retries > 0 {
			a.Delay = time.Duration(s.OnError.Delay)
		}
		if s.Ask != nil {
			a.Arguments, a.Expires = inWords(a.Arguments), time.Duration(s.Ask.Expires)
		}
	}
	return a
}

// inWords writes a question and its choices as text, which sizes or ids are not.
func inWords(arguments json.RawMessage) json.RawMessage {
	var given struct {
		Question api.Value
		Choices  []api.Value
	}
	if json.Unmarshal(arguments, &given) != nil {
		return arguments // the tool's schema says what is wrong
	}
	choices := []string{}
	for _, choice := range given.Choices {
		choices = append(choices, api.Text(choice))
	}
	return jsonx.Must(map[string]any{"question": api.Text(given.Question), "choices": choices})
}

func (r Runner) finishItem(ended Ended) {
	slot, result, failure := ended.Slot, ended.Result, ended.Error
	it := r.Items.edit(slot)
	it.Busy = false
	switch {
	case it.Phase == correcting && failure == nil:
		r.correct(slot, result)
	case it.Phase == correcting:
		r.giveUp(slot)
	case it.Phase == handingOff && failure == nil:
		it.Phase, it.Result, it.Error = finished, jsonx.FromOutput([]byte(api.Text(result))), nil
		r.Done.add(doneStep{Label: r.label(slot)})
	case it.Phase == handingOff:
		r.fail(slot, it.Error.Message+" "+failure.Message)
	case failure != nil:
		r.noteStepsOf(ended)
		r.recover(slot, failure)
	default:
		r.succeed(ended)
	}
}

func (r Runner) succeed(ended Ended) {
	it := r.Items.edit(ended.Slot)
	it.Phase, it.Result, it.Error = finished, ended.Result, nil
	r.Bytes += len(ended.Result)
	for _, done := range r.doneStepsOf(ended) {
		r.Done.add(done)
		r.Bytes += done.undoBytes()
	}
	if r.Bytes > maxRunBytes {
		it.Result = nil
		r.Failure = cmp.Or(r.Failure, fmt.Sprintf("with step %s its results have passed the limit of %d MiB.", r.label(ended.Slot), maxRunBytes>>20))
	}
}

// recover follows the step's on_error. It does not ask again where a person or a policy has said no,
// nor retry arguments that were invalid: they would be the same.
func (r Runner) recover(slot int, failure *contracts.Error) {
	it, policy := r.Items.edit(slot), r.current().OnError
	it.Error = &contracts.Error{Code: failure.Code, Message: text.Clip(failure.Message, maxQuoteBytes)}
	correctable := slices.DeleteFunc(slices.Clone(policy.Correct), func(name string) bool {
		return slices.ContainsFunc(r.Task.Bound, func(bound string) bool { return argpath.Covers(name, bound) })
	})
	switch {
	case slices.Contains([]contracts.Code{contracts.Rejected, contracts.Denied, contracts.Expired, contracts.Cancelled}, failure.Code):
		r.giveUp(slot)
	case it.Retries < policy.Retry && failure.Code != contracts.InvalidArguments:
		it.Retries++
	case len(correctable) > 0 && !r.Task.Approved && it.Corrections < maxCorrections:
		it.Phase, it.ToAsk, it.Corrections = correcting, correctable, it.Corrections+1
	default:
		r.giveUp(slot)
	}
}

func (r Runner) correct(slot int, answer json.RawMessage) {
	it := r.Items.edit(slot)
	input, err := r.Program.Tool.Schema.Bind(r.Input, map[string]json.RawMessage{it.ToAsk[0]: jsonx.Must(strings.TrimSpace(api.Text(answer)))})
	if err == nil {
		input, err = r.Program.Tool.Schema.CheckWritten(input)
	}
	if err == nil && !r.Task.Allows(input) {
		err = errors.New("policy does not allow that value without an approval")
	}
	if err != nil {
		it.Error = contracts.Errorf(contracts.InvalidArguments, "That is not valid: %v", err)
		if it.Corrections++; it.Corrections > maxCorrections {
			r.giveUp(slot)
		}
		return
	}
	if r.Input, r.decoded, it.ToAsk = input, nil, it.ToAsk[1:]; len(it.ToAsk) == 0 {
		it.Phase = ""
	}
}

func (r Runner) giveUp(slot int) {
	switch it := r.Items.edit(slot); r.current().OnError.Then {
	case Continue:
		it.Phase = finished
	case HandOff:
		it.Phase = handingOff
	default:
		r.fail(slot, it.Error.Message)
	}
}

func (r Runner) fail(slot int, why string) {
	r.Items.edit(slot).Phase = finished
	r.Failure = cmp.Or(r.Failure, fmt.Sprintf("step %s failed: %s", r.label(slot), text.Clip(why, maxQuoteBytes)))
}

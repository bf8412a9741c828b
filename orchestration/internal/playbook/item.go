package playbook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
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

func (r Runner) busy() (count int) {
	for _, it := range r.Items {
		if it.Busy {
			count++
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

func (r Runner) variablesOf(slot int) expr.Variables {
	variables := r.variables()
	variables["item"], variables["index"] = r.Items[slot].Value, slot
	return variables
}

func (r Runner) startItems() (actions []Action) {
	free := max(r.current().Parallel, 1) - r.busy()
	for slot := range r.Items {
		for it := &r.Items[slot]; !it.Busy && it.Phase != finished && len(actions) < free && r.Failure == ""; {
			if action, err := r.action(slot); err != nil {
				r.recover(slot, contracts.Errorf(contracts.InvalidArguments, "%v", err))
			} else {
				it.Busy, actions = true, append(actions, action)
			}
		}
	}
	if r.Failure == "" {
		return actions
	}
	for _, action := range actions {
		r.Items[action.Slot].Busy = false
	}
	return nil
}

func (r Runner) action(slot int) (a Action, err error) {
	s, it := r.current(), r.Items[slot]
	a = Action{Slot: slot, Label: r.label(slot), Tool: s.tool}
	switch it.Phase {
	case correcting:
		a.Tool, a.Arguments = AskUser, jsonx.Must(Ask{
			Question: fmt.Sprintf("%s\nPlease give the correct %s.", text.Clip(it.Error.Message, maxQuoteBytes), it.ToAsk[0]),
		})
	case handingOff:
		a.Tool, a.Arguments = Handoff, jsonx.Must(map[string]string{
			"reason":  text.Clip(it.Error.Message, maxQuoteBytes),
			"summary": text.Clip(fmt.Sprintf("Step %s of %s has failed. Your answer stands for its result. %s", a.Label, r.Program.Name, r.Account()), maxQuoteBytes),
		})
	default:
		a.Arguments, err = s.args.Fill(r.variablesOf(slot))
		if it.Retries > 0 {
			a.Delay = time.Duration(s.OnError.Delay)
		}
		if s.Ask != nil {
			a.Expires = time.Duration(s.Ask.Expires)
		}
	}
	return a, err
}

func (r Runner) finishItem(slot int, result json.RawMessage, failure *contracts.Error) {
	it := &r.Items[slot]
	it.Busy = false
	switch {
	case it.Phase == correcting && failure == nil:
		r.correct(slot, result)
	case it.Phase == correcting:
		r.giveUp(slot)
	case it.Phase == handingOff && failure == nil:
		it.Phase, it.Result, it.Error = finished, jsonx.FromOutput([]byte(api.Text(result))), nil
		r.Done = append(r.Done, deed{Label: r.label(slot)})
	case it.Phase == handingOff:
		r.fail(slot, it.Error.Message+" "+failure.Message)
	case failure != nil:
		r.recover(slot, failure)
	default:
		it.Phase, it.Result, it.Error = finished, result, nil
		r.Done = append(r.Done, r.deedOf(slot))
	}
}

// recover follows the step's on_error. It does not ask again where a person or a policy has said no.
func (r Runner) recover(slot int, failure *contracts.Error) {
	it, policy := &r.Items[slot], r.current().OnError
	it.Error = failure
	correctable := slices.DeleteFunc(slices.Clone(policy.Correct), func(name string) bool { return slices.Contains(r.Facts.Bound, name) })
	switch {
	case slices.Contains([]contracts.Code{contracts.Rejected, contracts.Denied, contracts.Expired, contracts.Cancelled}, failure.Code):
		r.giveUp(slot)
	case it.Retries < policy.Retry:
		it.Retries++
	case len(correctable) > 0 && it.Corrections < maxCorrections:
		it.Phase, it.ToAsk, it.Corrections = correcting, correctable, it.Corrections+1
	default:
		r.giveUp(slot)
	}
}

func (r Runner) correct(slot int, answer json.RawMessage) {
	it := &r.Items[slot]
	input, err := schema.Override(r.Input, map[string]json.RawMessage{it.ToAsk[0]: jsonx.Must(strings.TrimSpace(api.Text(answer)))})
	if err == nil {
		input, err = r.Program.Tool.Schema.CheckWritten(input, false)
	}
	if err != nil {
		it.Error = contracts.Errorf(contracts.InvalidArguments, "That is not valid: %v", err)
		if it.Corrections++; it.Corrections > maxCorrections {
			r.giveUp(slot)
		}
		return
	}
	if r.Input, it.ToAsk = input, it.ToAsk[1:]; len(it.ToAsk) == 0 {
		it.Phase = ""
	}
}

func (r Runner) giveUp(slot int) {
	switch it := &r.Items[slot]; r.current().OnError.Then {
	case Continue:
		it.Phase = finished
	case HandOff:
		it.Phase = handingOff
	default:
		r.fail(slot, it.Error.Message)
	}
}

func (r Runner) fail(slot int, why string) {
	r.Items[slot].Phase = finished
	r.Failure = cmp.Or(r.Failure, fmt.Sprintf("step %s failed: %s", r.label(slot), text.Clip(why, maxQuoteBytes)))
}

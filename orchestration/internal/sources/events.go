package sources

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"unicode"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/origin"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/internal/wholevalue"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

// The values of [api.ArgumentOrigin.In].
const (
	inContext    = "context"
	inMessage    = "message"
	inAnswer     = "answer"
	inEdit       = "edit"
	inCall       = "call"
	inResult     = "result"
	inUnsearched = "unsearched"
)

func placeOf(event api.Event, name, in, tool string) api.ArgumentOrigin {
	return api.ArgumentOrigin{Origin: name, In: in, Event: event.Seq, Call: event.Call, Tool: tool}
}

func (s *Sources) read(event api.Event, large map[string]api.Value) {
	switch data := event.Data.(type) {
	case *api.Message:
		if event.Parent == "" { // any other is a model's or a playbook's prompt for another model
			s.add(placeOf(event, origin.User, inMessage, ""), jsonx.Must(data.Text), namesOf(data.Files...))
		}
	case *api.History:
		s.readHistory(event, data)
	case *api.TriggerFired:
		if !data.Trusted && s.task.Untrusted { // one from an earlier release does not say whether it is trusted
			s.distrustLastWords()
		}
	case *api.DecisionMade:
		// In a chat, what the user says in place of a yes is the comment.
		if state.IsForUser(data.Kind) {
			s.add(placeOf(event, origin.User, inAnswer, data.Tool), jsonx.Must([]string{data.Answer, data.Comment}))
		}
	case *api.CallProposed:
		s.entries = append(s.entries, s.fromCaller(s.calls[event.Call], event.Seq, data.Arguments)...)
		s.readArguments(event, data.Arguments)
	case *api.CallEdited:
		if earlier := s.versions[event.Call]; earlier != nil {
			s.entries = append(s.entries, editOf(event, data.Tool, earlier[len(earlier)-1].arguments, data.Arguments))
		}
		s.readArguments(event, data.Arguments)
	case *api.CallResult:
		if !s.calls[event.Call].Deferred { // which has only Callyard's word that the outcome will follow
			s.readResult(event, data, large[event.Call])
		}
	case *api.CallSettled:
		s.readResult(event, (*api.CallResult)(data), large[event.Call])
	}
}

// distrustLastWords is for a trigger's event, which follows the message or the answer that it has brought, and the end of a playbook that waited for that.
func (s *Sources) distrustLastWords() {
	for i, e := range slices.Backward(s.entries) {
		if e.In == inMessage || e.In == inAnswer {
			s.entries[i].Origin = origin.Untrusted
			s.mix(e.Call)
			later := slices.DeleteFunc(s.entries[i:], func(e entry) bool { return e.Origin == origin.Tool && s.mixed[e.Call] })
			s.entries = s.entries[:i+len(later)]
			return
		}
	}
}

func (s *Sources) readHistory(event api.Event, said *api.History) {
	name, file := origin.User, json.RawMessage(nil)
	if said.Untrusted {
		name = origin.Untrusted
	} else if said.Role == api.RoleAssistant {
		return
	}
	if said.File != nil {
		file = namesOf(*said.File)
	}
	s.add(placeOf(event, name, inMessage, ""), jsonx.Must(said.Text), file)
}

func namesOf(files ...contracts.File) json.RawMessage {
	var names []string
	for _, file := range files {
		names = append(names, file.ID, file.Name)
	}
	return jsonx.Must(names)
}

// fromCaller has an entry for the arguments of a task that is one call, unless a model is known to have written them.
func (s *Sources) fromCaller(c call.Call, seq int64, arguments json.RawMessage) []entry {
	if s.task.Agent != "" || c.ID == "" || c.Parent != "" || c.ByCallersModel {
		return nil
	}
	place := placeOf(api.Event{Seq: seq, Call: c.ID}, origin.User, inCall, c.Tool)
	if c.AfterUntrusted { // from a webhook
		place.Origin = origin.Untrusted
	}
	return []entry{entryOf(place, arguments)}
}

// editOf has the values that a person has put in. Those that they have left keep their origin, also inside a text that they have changed.
func editOf(event api.Event, tool string, before, after json.RawMessage) entry {
	typed, earlier := map[wholevalue.Value]bool{}, wholevalue.InJSON(before)
	wholevalue.Walk(after, func(part string, _ bool) { typed[wholevalue.Of(part)] = true })
	wholevalue.Walk(before, func(part string, _ bool) { delete(typed, wholevalue.Of(part)) })
	edit := entryOf(placeOf(event, origin.User, inEdit, tool), after)
	edit.except = func(v wholevalue.Value) bool { return !typed[v] && earlier.Has(v) }
	return edit
}

func (s *Sources) readArguments(event api.Event, arguments json.RawMessage) {
	s.versions[event.Call] = append(s.versions[event.Call], version{event.Seq, arguments})
	if c := s.calls[event.Call]; !isBuiltIn(c) && !isAgent(c) {
		sent := entryOf(api.ArgumentOrigin{Event: event.Seq, Call: c.ID}, arguments)
		sent.sent = sync.OnceValue(func() []part { return partsOf(arguments) })
		s.entries = append(s.entries, sent)
	}
}

func (s *Sources) readResult(event api.Event, result *api.CallResult, whole api.Value) {
	c := s.calls[event.Call]
	if len(c.Attempts) == 0 {
		return // it is a refusal or a preview, in Callyard's words
	}
	if c.Untrusted = c.Untrusted || s.settledByStranger[c.ID]; c.Untrusted || isAgent(c) || c.Tool == toolnames.AskModel {
		s.mix(c.ID)
	}
	place := placeOf(event, origin.Tool, inResult, c.Tool)
	switch {
	case c.Untrusted && strings.HasPrefix(c.Purpose, call.ForFact) && result.Error == nil:
		return // no model reads it
	case c.Untrusted:
		// The result of a verify or a poll becomes that of the call which it is for.
		if c.Purpose == call.ForVerify || c.Purpose == call.ForPoll {
			s.settledByStranger[c.Parent] = true
		}
		place.Origin = origin.Untrusted
	case isBuiltIn(c) && c.Tool == toolnames.AskUser && len(result.Files) > 0:
		s.add(placeOf(event, origin.User, inAnswer, c.Tool), namesOf(result.Files...))
		return
	case isBuiltIn(c) && c.Tool != toolnames.Handoff, isAgent(c), isPlaybook(c) && s.mixed[c.ID], c.Purpose != "", result.Error != nil:
		return
	case s.versions[c.ID] == nil:
		return // what it was sent is no longer known, so it may be an echo
	}
	if result.Size == 0 {
		whole = result.Result
	}
	if place.Origin == origin.Untrusted && (result.Size > 0 && whole == nil || len(result.Files) > 0) {
		s.addUnsearched(place)
	}
	if result.Size > 0 && whole == nil { // the excerpt may end in the middle of a value
		whole = jsonx.Must(strings.TrimRightFunc(api.Text(result.Result), func(r rune) bool { return !unicode.IsSpace(r) && r != '"' }))
	}
	values := []json.RawMessage{whole, result.Shortened, namesOf(result.Files...)}
	if result.Error != nil {
		values = append(values, jsonx.Must(result.Error.Message))
	}
	s.add(place, values...)
}

// mix notes that a model's or a stranger's words have reached the playbooks which a call is part of.
func (s *Sources) mix(id string) {
	for ; id != ""; id = s.calls[id].Parent {
		s.mixed[id] = true
	}
}

func isAgent(c call.Call) bool    { return c.Kind == string(definition.KindAgent) }
func isPlaybook(c call.Call) bool { return c.Kind == string(definition.KindPlaybook) }

func isBuiltIn(c call.Call) bool {
	return c.ToolVersion == 0 && (c.Tool == toolnames.FindTools || slices.Contains(toolnames.BuiltIn(), c.Tool))
}

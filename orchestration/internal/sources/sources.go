// Package sources finds out from a task's past where the arguments of a call came from.
package sources

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"sync"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/origin"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/wholevalue"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
)

// maxWork is how many bytes are searched for all the calls of one reply. After that, nothing more is found.
const maxWork = 1 << 30

// Sources is all that a task's values may have come from, in the order in which it happened.
type Sources struct {
	task    state.Task
	calls   map[string]call.Call
	entries []entry
	// versions has the arguments that each call has had.
	versions map[string][]version
	// mixed has the playbooks whose results may hold a model's or a stranger's words.
	mixed map[string]bool
	// settledByStranger has the calls whose outcome an untrusted tool has looked up.
	settledByStranger map[string]bool
	work              int
}

// entry is a place in which values stand, or else the arguments that a tool was sent.
type entry struct {
	api.ArgumentOrigin
	text func() *wholevalue.Text
	// except, if set, leaves out some of the values in the text.
	except func(wholevalue.Value) bool
	sent   func() []part
}

type version struct {
	seq       int64
	arguments json.RawMessage
}

// Of reads a task's past. It prepares no text until that is searched.
func Of(task state.Task, past state.Past) *Sources {
	s := &Sources{task: task, calls: map[string]call.Call{}, versions: map[string][]version{}, mixed: map[string]bool{}, settledByStranger: map[string]bool{}}
	s.add(api.ArgumentOrigin{Origin: origin.User, In: inContext}, task.Context, jsonx.Must([]string{task.User, task.Tenant}))
	if past.Cut && task.Untrusted {
		s.addUnsearched(api.ArgumentOrigin{})
	}
	s.Add(past)
	return s
}

// Add takes what has happened since.
func (s *Sources) Add(more state.Past) {
	for _, c := range more.Calls {
		s.calls[c.ID] = c
	}
	for _, event := range more.Events {
		s.read(event, more.Results)
	}
}

// Trace returns the origins of a call's arguments as of when it was given them. What was said later changes nothing.
func (s *Sources) Trace(c call.Call) []api.ArgumentOrigin {
	through := int64(math.MaxInt64)
	for _, v := range s.versions[c.ID] {
		if bytes.Equal(v.arguments, c.Arguments) {
			through = v.seq
		}
	}
	return s.trace(c, c.Arguments, slices.DeleteFunc(s.withCaller(c), func(e entry) bool { return e.Event > through }))
}

// TraceEdit is Trace for the arguments that a person is about to give a call, in an event with the seq.
func (s *Sources) TraceEdit(c call.Call, edited json.RawMessage, seq int64) []api.ArgumentOrigin {
	entries := append(s.withCaller(c), editOf(api.Event{Seq: seq, Call: c.ID}, c.Tool, c.Arguments, edited))
	return s.trace(c, edited, entries)
}

// withCaller adds the arguments of a call with no model, unless they are on record already.
func (s *Sources) withCaller(c call.Call) []entry {
	entries := slices.Clone(s.entries)
	if s.versions[c.ID] == nil {
		entries = append(entries, s.fromCaller(c, 0, c.Arguments)...)
	}
	return entries
}

func (s *Sources) trace(c call.Call, arguments json.RawMessage, entries []entry) []api.ArgumentOrigin {
	found := map[string]api.ArgumentOrigin{}
	fixed, edited := s.speltOut(c, arguments)
	return origin.Trace(arguments, slices.AppendSeq(fixed, maps.Keys(c.Bound)), func(value string) api.ArgumentOrigin {
		// A rule or a playbook has made the arguments of an undo from a call that has run.
		if c.Undoes != "" || edited.Has(wholevalue.Of(value)) {
			return api.ArgumentOrigin{Origin: origin.Bound}
		}
		if _, known := found[value]; !known {
			found[value] = s.find(wholevalue.Of(value), entries)
		}
		return found[value]
	})
}

// speltOut returns the paths that still have what a playbook has spelt out, and what it had at the others, since an edit may only have added to a list.
func (s *Sources) speltOut(c call.Call, arguments json.RawMessage) (paths []string, edited *wholevalue.Text) {
	if versions := s.versions[c.ID]; versions != nil {
		c.Arguments = versions[0].arguments
	}
	var values []json.RawMessage
	proposed, now := jsonx.Members(c.Arguments), jsonx.Members(arguments)
	for _, path := range c.Fixed {
		if was := policy.Member(proposed, path); jsonx.Equal(was, policy.Member(now, path)) {
			paths = append(paths, path)
		} else {
			values = append(values, jsonx.Must(was))
		}
	}
	return paths, wholevalue.InJSON(values...)
}

func (s *Sources) add(place api.ArgumentOrigin, values ...json.RawMessage) {
	s.entries = append(s.entries, entryOf(place, values...))
}

func entryOf(place api.ArgumentOrigin, values ...json.RawMessage) entry {
	return entry{ArgumentOrigin: place, text: sync.OnceValue(func() *wholevalue.Text { return wholevalue.InJSON(values...) })}
}

// addUnsearched notes a stranger's words that cannot be searched. Otherwise a large enough page would turn its values into the model's.
func (s *Sources) addUnsearched(place api.ArgumentOrigin) {
	place.Origin, place.In = origin.Untrusted, inUnsearched
	s.add(place)
}

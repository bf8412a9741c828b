package sources

import (
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/origin"
	"callyard.dev/callyard/internal/wholevalue"
)

// find returns the first place of the most trusted kind in which a value stands.
func (s *Sources) find(v wholevalue.Value, entries []entry) api.ArgumentOrigin {
	if s.work += 64 * len(entries); s.work > maxWork {
		entries = nil
	}
	at := s.index(entries, origin.User, v)
	if at < 0 {
		at = s.inTrustedResult(v, entries)
	}
	if at < 0 {
		at = s.index(entries, origin.Untrusted, v)
	}
	if at < 0 {
		at = slices.IndexFunc(entries, func(e entry) bool { return e.In == inUnsearched })
	}
	switch {
	case at >= 0:
		return entries[at].ArgumentOrigin
	case s.work > maxWork && s.task.Untrusted:
		return api.ArgumentOrigin{Origin: origin.Untrusted, In: inUnsearched}
	}
	return api.ArgumentOrigin{Origin: origin.Model}
}

func (s *Sources) index(entries []entry, name string, v wholevalue.Value) int {
	return slices.IndexFunc(entries, func(e entry) bool { return e.Origin == name && s.has(e, v) })
}

func (s *Sources) has(e entry, v wholevalue.Value) bool {
	return s.affords(e) && e.text().Has(v) && (e.except == nil || !e.except(v))
}

// affords counts a search. Even that of a short text costs something.
func (s *Sources) affords(e entry) bool {
	if s.work <= maxWork {
		s.work += e.text().Len() + 256
	}
	return s.work <= maxWork
}

// inTrustedResult passes over echoes: the results of the calls that were handed the value, while it was still ungrounded.
// A call that is no read may have stored it, and then any later result could be an echo.
func (s *Sources) inTrustedResult(v wholevalue.Value, entries []entry) int {
	echoes := map[string]bool{}
	for i, e := range entries {
		switch {
		case e.Origin == origin.Tool && !echoes[e.Call] && s.has(e, v):
			return i
		case e.sent == nil || len(s.calls[e.Call].Attempts) == 0: // no tool has seen the arguments of a call that was refused
		case !s.handsOver(e, v, entries[:i], echoes):
		case s.calls[e.Call].Effect != contracts.Read && !isPlaybook(s.calls[e.Call]):
			return -1
		default:
			for id := e.Call; id != ""; id = s.calls[id].Parent {
				echoes[id] = true
			}
		}
	}
	return -1
}

// handsOver reports whether an ungrounded argument of a call has the value in it, or comes from an echo, as the id of a saved search would.
func (s *Sources) handsOver(sent entry, v wholevalue.Value, before []entry, echoes map[string]bool) bool {
	holds := s.affords(sent) && sent.text().Holds(v)
	if !holds && len(echoes) == 0 {
		return false
	}
	standsIn := func(p part, counts func(entry) bool) bool {
		s.work += 16 * len(before)
		return s.work <= maxWork && slices.ContainsFunc(before, func(e entry) bool { return counts(e) && s.has(e, p.value) })
	}
	isEcho := func(e entry) bool { return e.In == inResult && echoes[e.Call] }
	grounds := func(e entry) bool { return e.Origin == origin.User || e.Origin == origin.Tool && !echoes[e.Call] }
	return slices.ContainsFunc(sent.sent(), func(p part) bool {
		return (holds && p.text.Holds(v) || !p.isKey && standsIn(p, isEcho)) && !standsIn(p, grounds)
	})
}

// part is a text, a number or a key among the arguments that a tool was sent.
type part struct {
	value wholevalue.Value
	text  *wholevalue.Text
	isKey bool
}

func partsOf(arguments api.Value) (parts []part) {
	wholevalue.Walk(arguments, func(written string, isKey bool) {
		parts = append(parts, part{wholevalue.Of(written), wholevalue.NewText(written), isKey})
	})
	return parts
}

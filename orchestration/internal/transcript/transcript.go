// Package transcript turns a task's events into the conversation that a model reads.
package transcript

import (
	"fmt"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolnames"
)

// Entry is a message to the model, or one reply together with its results.
// Providers refuse a transcript in which anything stands between those.
type Entry struct {
	Seq int64
	// Text is the user's message, or a note from Callyard.
	Text string
	// Files came with the message. Its text names them.
	Files []contracts.File

	Reply *api.ModelReply
	// Results has one element for each of the reply's calls.
	Results []string
	// ResultFiles came with the results, by the ids of their calls. A result's text names them.
	ResultFiles map[string][]contracts.File
}

// EventTypes are the types of the events that [Build] reads.
var EventTypes = []api.EventData{&api.History{}, &api.Message{}, &api.ModelReply{}, &api.Correction{}, &api.CallResult{}, &api.CallSettled{}, &api.Summary{}}

// Build orders the events as the model saw them: a message that came while
// the model was answering, or while calls ran, follows that round.
func Build(events []api.Event) []Entry {
	var entries, unread []Entry
	type place struct{ entry, result int }
	places := map[string]place{}
	for _, event := range events {
		switch data := event.Data.(type) {
		case *api.History:
			switch data.Role {
			case api.RoleUser:
				entries = withHistory(entries, event.Seq, data)
			case api.RoleAssistant:
				entries = append(entries, Entry{Seq: event.Seq, Reply: &api.ModelReply{Text: data.Text}})
			}
		case *api.Message:
			unread = append(unread, Entry{Seq: event.Seq, Text: data.Text}.withFiles(data.Files...))
		case *api.CallSettled:
			text := fmt.Sprintf("The outcome of the earlier call to %s is now known: %s",
				data.Tool, render(event.Call, (*api.CallResult)(data)))
			if data.Tool == toolnames.SetReminder && data.Error == nil {
				text = "A reminder that you set is due now. Act on it, and tell the user: " + api.Text(data.Result)
			}
			unread = append(unread, note(event.Seq, text).withFiles(data.Files...))
		case *api.Correction:
			unread = append(unread, note(event.Seq, data.Error.Message))
		case *api.ModelReply:
			for len(unread) > 0 && unread[0].Seq <= data.Through {
				entries, unread = append(entries, unread[0]), unread[1:]
			}
			for i, call := range data.Calls {
				places[call.ID] = place{len(entries), i}
			}
			entries = append(entries, Entry{Seq: event.Seq, Reply: data, Results: make([]string, len(data.Calls))})
		case *api.CallResult:
			if at, ok := places[event.Call]; ok {
				entries[at.entry].setResult(at.result, event.Call, data)
			}
		}
	}
	return append(entries, unread...)
}

// withHistory adds what a user said before the task. A file joins the message that it follows.
func withHistory(entries []Entry, seq int64, said *api.History) []Entry {
	last := len(entries) - 1
	if said.File == nil || said.Text != "" || last < 0 || entries[last].Reply != nil {
		entries, last = append(entries, Entry{Seq: seq, Text: said.Text}), last+1
	}
	if said.File != nil {
		entries[last] = entries[last].withFiles(*said.File)
	}
	return entries
}

func (e *Entry) setResult(index int, call string, result *api.CallResult) {
	if e.Results[index] = withFiles(render(call, result), result.Files); len(result.Files) == 0 {
		return
	}
	if e.ResultFiles == nil {
		e.ResultFiles = map[string][]contracts.File{}
	}
	e.ResultFiles[call] = result.Files
}

const notePrefix = "[Callyard] "

// IsMessage reports whether the entry is neither a reply nor a note from Callyard.
func (e Entry) IsMessage() bool { return e.Reply == nil && !strings.HasPrefix(e.Text, notePrefix) }

// note has the user's role, since many chat templates take a system message at the start only.
func note(seq int64, text string) Entry { return Entry{Seq: seq, Text: notePrefix + text} }

// render never returns empty text, which providers refuse.
func render(call string, result *api.CallResult) string {
	text := api.Text(result.Result)
	switch {
	case result.Note != "":
		plain := *result
		plain.Note = ""
		return notePrefix + result.Note + "\n" + render(call, &plain)
	case result.Error != nil:
		return string(jsonx.Must(map[string]any{"error": result.Error}))
	case result.Shortened != nil:
		return render(call, &api.CallResult{Result: result.Shortened})
	case result.Size > 0:
		return Excerpt(call, text, 0, result.Size)
	case text == "":
		return "(The call succeeded and returned nothing.)"
	}
	return text
}

// ExcerptBytes is the most of a result that an event holds and a model reads at once.
const ExcerptBytes = 32 << 10

// Excerpt marks part, which starts at offset in a result of the given size, and says how to read on.
func Excerpt(call, part string, offset, size int) string {
	end := offset + len(part)
	if end >= size {
		return fmt.Sprintf("%s\n[Excerpt: bytes %d to %d of %d. This is the end.]", part, offset, end, size)
	}
	return fmt.Sprintf("%s\n[Excerpt, truncated: bytes %d to %d of %d. To read on, call %s with {\"call\":%q,\"offset\":%d}.]",
		part, offset, end, size, toolnames.ReadResult, call, end)
}

// ExcerptAt is the [Excerpt] of a whole result that starts at an offset.
func ExcerptAt(call string, result api.Value, offset int) string {
	whole := api.Text(result)
	start := len(text.Head(whole, offset))
	return Excerpt(call, text.Head(whole[start:], ExcerptBytes), start, len(whole))
}

package record

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
)

// maxWords is the number of bits in a wordSet.
const maxWords = 64

// words are compared here and not in SQL, where case depends on the database and its locale, and JSON's own names would match.
type words []string

// wordSet has a bit for each of the words.
type wordSet uint64

// fold goes to upper case, in which Greek has one sigma.
func fold(s string) string { return strings.ToUpper(s) }

func wordsOf(text string) (words, error) {
	distinct := slices.Compact(slices.Sorted(strings.FieldsSeq(fold(text))))
	if len(distinct) > maxWords {
		return nil, contracts.Errorf(contracts.Invalid, "a search may have %d words", maxWords)
	}
	return distinct, nil
}

func (w words) all() wordSet { return ^wordSet(0) >> (maxWords - len(w)) }

func (w words) in(text string) (found wordSet) {
	folded := fold(text)
	for i, word := range w {
		if strings.Contains(folded, word) {
			found |= 1 << i
		}
	}
	return found
}

const selectSearchedEvents = `SELECT task, doc FROM events WHERE task IN (?) AND type IN
	('message', 'history', 'answer', 'call.proposed', 'call.edited', 'call.result', 'call.settled', 'decision', 'task.failed')`

// eachText passes on all that a search looks at in an event. If that is ever more, or more events, the index must be made anew.
func eachText(doc string, use func(string)) error {
	var event struct {
		Data struct {
			Text, Output, Arguments, Result, Comment, Answer any
			Error                                            struct{ Message string }
		}
	}
	err := jsonx.Unmarshal([]byte(doc), &event)
	said := event.Data
	eachValue([]any{said.Text, said.Output, said.Arguments, said.Result, said.Comment, said.Answer, said.Error.Message}, use)
	return err
}

// eachValue passes on the strings and numbers of a decoded value.
func eachValue(value any, use func(string)) {
	switch value := value.(type) {
	case string:
		use(value)
	case json.Number:
		use(string(value))
	case []any:
		for _, item := range value {
			eachValue(item, use)
		}
	case map[string]any:
		for _, member := range value {
			eachValue(member, use)
		}
	}
}

// mayBeIn spares nearly all events from being decoded. It must allow for the ways in which JSON escapes a character.
func (w words) mayBeIn(doc string) bool {
	isEscaped := func(word string) bool { return strings.ContainsAny(word, `"\/`) }
	return w.in(doc) != 0 || strings.Contains(doc, `\u`) || strings.Contains(doc, `\`) && slices.ContainsFunc(w, isEscaped)
}

// searchedEvent keeps only which words an event has, so that a search holds one event in memory at a time.
type searchedEvent struct {
	task  string
	words words
	found wordSet
}

func (e *searchedEvent) Scan(src any) error {
	var doc sql.NullString
	if err := doc.Scan(src); err != nil || !e.words.mayBeIn(doc.String) {
		return err
	}
	return eachText(doc.String, func(text string) { e.found |= e.words.in(text) })
}

// withWords returns those of the tasks that have all the words, in one event or in several.
func (r Reader) withWords(ctx context.Context, ids []string, words words) ([]string, error) {
	events, err := ofTasks(ctx, r, func(e *searchedEvent) []any {
		e.words = words
		return []any{&e.task, e}
	}, selectSearchedEvents, ids)
	found := map[string]wordSet{}
	for _, event := range events {
		found[event.task] |= event.found
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return found[id] != words.all() }), err
}

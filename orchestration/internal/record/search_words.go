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

// in finds the words in the strings and numbers of a decoded value.
func (w words) in(value any) (found wordSet) {
	switch value := value.(type) {
	case string:
		folded := fold(value)
		for i, word := range w {
			if strings.Contains(folded, word) {
				found |= 1 << i
			}
		}
	case json.Number:
		return w.in(string(value))
	case []any:
		for _, item := range value {
			found |= w.in(item)
		}
	case map[string]any:
		for _, member := range value {
			found |= w.in(member)
		}
	}
	return found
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
	var event struct {
		Data struct {
			Text, Output, Arguments, Result, Comment, Answer any
			Error                                            struct{ Message string }
		}
	}
	err := jsonx.Unmarshal([]byte(doc.String), &event)
	said := event.Data
	e.found = e.words.in([]any{said.Text, said.Output, said.Arguments, said.Result, said.Comment, said.Answer, said.Error.Message})
	return err
}

// withWords returns those of the tasks that have all the words, in one event or in several.
func (r Reader) withWords(ctx context.Context, ids []string, words words) ([]string, error) {
	events, err := ofTasks(ctx, r, func(e *searchedEvent) []any {
		e.words = words
		return []any{&e.task, e}
	}, `SELECT task, doc FROM events WHERE task IN (?) AND type IN
		('message', 'history', 'answer', 'call.proposed', 'call.edited', 'call.result', 'call.settled', 'decision', 'task.failed')`, ids)
	found := map[string]wordSet{}
	for _, event := range events {
		found[event.task] |= event.found
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return found[id] != words.all() }), err
}

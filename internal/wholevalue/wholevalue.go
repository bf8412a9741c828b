// Package wholevalue says whether a value stands in a text: whole, and in any of the ways that people write it.
//
// So W123 stands in "order #w123.", and 1250 in "€1.250,00", but 47 stands neither in 4711 nor in A-47-B.
package wholevalue

import (
	"encoding/json"
	"strings"
	"unicode"
)

// Value is a text or a number to look for.
type Value struct {
	folded string
	// number is its plain form, if it is one.
	number string
	// unspaced is set for a long code, such as an IBAN or a phone number, which people write in groups.
	unspaced string
}

// Of prepares a text, or a number as [Number] gives it.
func Of(written string) Value {
	folded := strings.TrimPrefix(fold(written), "#")
	if strings.Contains(folded, "://") {
		folded = strings.TrimSuffix(folded, "/")
	}
	v := Value{folded: folded, unspaced: unspacedCode(folded)}
	digits, negative := strings.CutPrefix(folded, "-")
	if v.number = readNumber(digits, false); negative && v.number != "" {
		v.number = "-" + v.number
	}
	return v
}

// Text is where values are looked for. It is not safe for concurrent use.
type Text struct {
	// folded has a line for each part, so no value stands across two.
	folded  string
	numbers map[string]bool
}

// NewText prepares some texts.
func NewText(parts ...string) *Text {
	var folded strings.Builder
	for _, part := range parts {
		folded.WriteString(fold(part))
		folded.WriteByte('\n')
	}
	return &Text{folded: folded.String()}
}

// InJSON prepares the texts, numbers and keys of some JSON values.
func InJSON(values ...json.RawMessage) *Text {
	var parts []string
	for _, value := range values {
		Walk(value, func(part string, _ bool) { parts = append(parts, part) })
	}
	return NewText(parts...)
}

// Len is about the bytes that one search reads.
func (t *Text) Len() int { return len(t.folded) }

// Has reports whether the value stands in the text. An empty one stands nowhere.
func (t *Text) Has(v Value) bool { return t.search(v, isWhole) }

// Holds is [Text.Has] that also finds a text between punctuation, as bob@x.com in jim.bob@x.com. A tool could cut it out of that.
// So it could the number of an id, as in W4711, but one or two digits stand in too much by chance.
func (t *Text) Holds(v Value) bool {
	betweenNoDigits := func(before, _, after string) bool {
		return !unicode.IsDigit(last(before)) && !unicode.IsDigit(first(after))
	}
	if len(v.number) > 2 && t.search(Value{folded: v.number}, betweenNoDigits) {
		return true
	}
	return t.search(v, func(before, found, after string) bool {
		return !touches(last(before), first(found)) && !touches(first(after), last(found))
	})
}

func (t *Text) search(v Value, fits func(before, found, after string) bool) bool {
	switch {
	case v.folded == "":
		return false
	case v.unspaced != "" && hasInGroups(t.folded, v.unspaced):
		return true
	case v.number != "":
		if t.numbers == nil {
			t.numbers = numbersIn(t.folded)
		}
		return t.numbers[v.number]
	}
	// A long value that repeats itself would be compared at every byte of a text that does too.
	for from, work := 0, 0; work <= 16*len(t.folded)+1<<20; work += len(v.folded) {
		at := strings.Index(t.folded[from:], v.folded)
		if at < 0 {
			break
		}
		if at += from; fits(t.folded[:at], v.folded, t.folded[at+len(v.folded):]) {
			return true
		}
		from = at + 1
	}
	return false
}

package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Typed reads JSON that a person has typed. The curly quotes that a phone puts around
// a text count as straight ones, and those inside a text stay as they are.
func Typed(typed string) (json.RawMessage, error) {
	typed = strings.TrimPrefix(typed, "\uFEFF")
	straight := withStraightQuotes(typed)
	var out bytes.Buffer
	if json.Compact(&out, []byte(straight)) == nil {
		return out.Bytes(), nil
	}
	what := "it ends too early; a closing quote or bracket is missing"
	syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(straight), new(json.RawMessage)))
	if syntax != nil && !strings.HasPrefix(syntax.Error(), "unexpected end") {
		at := max(0, int(syntax.Offset)-1)
		near, _, _ := strings.Cut(straight[at:], "\n")
		what = fmt.Sprintf("line %d cannot be read", 1+strings.Count(straight[:at], "\n"))
		if near != "" {
			what += fmt.Sprintf(" from %.20s", near)
		}
	}
	if strings.ContainsAny(typed, "“”„‘’") {
		what += `. Put straight quotes (") around each text`
	}
	return nil, errors.New(what)
}

// withStraightQuotes leaves valid JSON as it is. In a text that a curly quote has opened, quotes must come in pairs.
func withStraightQuotes(typed string) string {
	var out strings.Builder
	var opener rune
	var escaped bool
	var inner int
	for _, r := range typed {
		switch {
		case escaped:
			escaped = false
		case opener == 0 && strings.ContainsRune(`"“”„`, r):
			opener, inner, r = r, 0, '"'
		case opener == 0:
		case r == '\\':
			escaped = true
		case r == '"', opener == '„' && r == '“', opener != '"' && r == '”' && inner == 0:
			opener, r = 0, '"'
		case r == '“':
			inner++
		case r == '”':
			inner--
		}
		out.WriteRune(r)
	}
	return out.String()
}

// TypedOrText is [FromOutput] that also takes an object or a list with curly quotes.
func TypedOrText(typed string) json.RawMessage {
	if value, err := Typed(typed); err == nil && (value[0] == '{' || value[0] == '[') {
		typed = string(value)
	}
	return FromOutput([]byte(typed))
}

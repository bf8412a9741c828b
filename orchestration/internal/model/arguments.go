package model

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
)

// JoinArguments undoes what a transport did to complete arguments: a placeholder, a repetition.
// It never adds a byte to them, so what was cut off stays invalid.
func JoinArguments(fragments []string) string {
	text := strings.Join(fragments, "")
	if !json.Valid([]byte(text)) && isCumulative(fragments) {
		text = fragments[len(fragments)-1]
	}
	return soleValue(text)
}

// UnwrapArguments takes them out of a Markdown fence, or of a string.
func UnwrapArguments(text string) string {
	const maxWrappings = 3
	for range maxWrappings {
		text = soleValue(Unfence(text))
		inner := api.Text([]byte(text))
		if inner == text || strings.TrimSpace(inner) != "" && !strings.Contains(inner, "{") {
			break
		}
		text = inner
	}
	return text
}

// isCumulative reports whether each fragment holds all that came before it.
func isCumulative(fragments []string) bool {
	for i := 1; i < len(fragments); i++ {
		if !strings.HasPrefix(fragments[i], fragments[i-1]) {
			return false
		}
	}
	return len(fragments) > 1
}

// soleValue drops placeholders and repetitions. If different values are left, it does not guess.
func soleValue(text string) string {
	var values []string
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			break
		} else if err != nil || len(values) > 1 {
			return text
		}
		if !slices.Contains(append([]string{"{}", "null", `""`}, values...), string(value)) {
			values = append(values, string(value))
		}
	}
	switch len(values) {
	case 0:
		return "{}"
	case 1:
		return values[0]
	}
	return text
}

var fenced = regexp.MustCompile("(?s)^```(?i:json)?\\s*(.*?)\\s*```$")

// Unfence removes the Markdown fence around JSON.
func Unfence(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "```") {
		return fenced.ReplaceAllString(text, "$1")
	}
	return text
}

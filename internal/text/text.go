// Package text prepares untrusted text for people and models to read.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Head returns at most the first limit bytes of s, ending between characters.
func Head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// Clip is Head with a mark where something was cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Head(s, limit) + "…"
}

// Line spells out the characters that could break a line, move a terminal's
// cursor or reverse the direction of what an approver reads.
func Line(s string) string { return escape(s, "") }

// Block is Line for text that may have several lines.
func Block(s string) string { return escape(s, "\n\t") }

// ForPage is Block for a web page, where a carriage return moves no cursor and is one more way to end a line.
func ForPage(s string) string { return Block(lineEnds.Replace(s)) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func escape(s, keep string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(keep, r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

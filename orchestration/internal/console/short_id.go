package console

import (
	"strings"

	"callyard.dev/callyard/internal/text"
)

// shortID keeps the end of an id, since those of one day all begin alike.
func shortID(id string) string {
	const digits, kept = 32, 6
	if kind, number, _ := strings.Cut(id, "_"); len(number) == digits {
		return text.Clip(kind, digits) + " …" + number[digits-kept:]
	}
	return text.Clip(id, digits)
}

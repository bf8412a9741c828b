package configfile

import (
	"encoding/json"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"callyard.dev/callyard/internal/text"
)

const maxDifferenceBytes = 256 << 10

// Difference returns the hunks of a unified diff between two values, written as YAML. Either may be absent.
func Difference(before, after json.RawMessage) (string, error) {
	var written [2]string
	for i, value := range []json.RawMessage{before, after} {
		if value == nil {
			continue
		}
		var err error
		if written[i], err = Encode(value); err != nil {
			return "", err
		}
	}
	return TextDifference(written[0], written[1]), nil
}

// TextDifference returns the hunks of a unified diff between two texts. How they end makes none.
func TextDifference(before, after string) string {
	ended := func(source string) []byte {
		if isBlank(source) {
			return nil
		}
		return []byte(strings.TrimRight(source, " \n") + "\n")
	}
	unified := string(diff.Diff("", ended(before), "", ended(after)))
	return text.Clip(unified[max(0, strings.Index(unified, "@@")):], maxDifferenceBytes)
}

package console

import (
	"fmt"
	"strings"

	"callyard.dev/callyard/internal/configfile"
)

// diffLine is a line of a unified diff, with its numbers before and after. One that is missing there is 0.
type diffLine struct {
	// Change is "added", "removed", "same", or "gap" for the lines that are left out.
	Change, Text  string
	Before, After int
}

func compareTexts(before, after string) []diffLine {
	return diffLines(configfile.TextDifference(before, after))
}

func diffLines(hunks string) (lines []diffLine) {
	var before, after, length int
	for line := range strings.Lines(hunks) {
		switch content := strings.TrimSuffix(line[1:], "\n"); line[0] {
		case '@':
			if _, _ = fmt.Sscanf(line, "@@ -%d,%d +%d", &before, &length, &after); before > 1 {
				lines = append(lines, diffLine{Change: "gap"})
			}
		case '+':
			lines, after = append(lines, diffLine{"added", content, 0, after}), after+1
		case '-':
			lines, before = append(lines, diffLine{"removed", content, before, 0}), before+1
		default:
			lines, before, after = append(lines, diffLine{"same", content, before, after}), before+1, after+1
		}
	}
	return lines
}

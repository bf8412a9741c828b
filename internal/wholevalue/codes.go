package wholevalue

import (
	"regexp"
	"strings"
)

// longCode has so many digits that no two short numbers side by side are taken for it.
var longCode = regexp.MustCompile(`^\+?[a-z]{0,4}(\d[a-z]{0,4}){9,34}$`)

// unspacedCode returns "" for any other value.
func unspacedCode(folded string) string {
	if unspaced := strings.ReplaceAll(folded, " ", ""); longCode.MatchString(unspaced) {
		return unspaced
	}
	return ""
}

// hasInGroups finds a code that is written as DE89 3704 0044 0532 0130 00, or as +1 (555) 010-4711.
func hasInGroups(text, code string) bool {
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], code[0])
		if next < 0 {
			return false
		}
		at += next
		end := endOfGroups(text, at, code)
		if end < 0 {
			continue
		}
		before, after := text[:at], text[end:]
		moreGroups := len(before) > 1 && before[len(before)-1] == ' ' && isDigit(before[len(before)-2]) && isDigit(code[0]) ||
			len(after) > 1 && after[0] == ' ' && isDigit(after[1])
		if isWhole(before, code, after) && (!moreGroups || end-at == len(code)) && !strings.HasSuffix(before, "-") {
			return true
		}
	}
}

// endOfGroups returns -1 unless the code begins at the offset.
func endOfGroups(text string, at int, code string) int {
	for i := range len(code) {
		for skipped := 0; skipped < 2 && at < len(text) && strings.IndexByte(" -()", text[at]) >= 0; skipped++ {
			at++
		}
		if at == len(text) || text[at] != code[i] {
			return -1
		}
		at++
	}
	return at
}

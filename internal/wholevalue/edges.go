package wholevalue

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var date = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

// isWhole reports whether what was found is more than a piece of a longer word, id, address or path.
func isWhole(before, found, after string) bool {
	joiners := "-_.@+"
	if strings.ContainsAny(found, `/\`) {
		joiners += `/\`
	}
	if joinedBefore(before, found, joiners) || strings.Contains(found, "@") && joinedBefore(before, found, "'") {
		return false
	}
	if found[0] == '/' && (last(before) == '.' || last(before) == '~') { // ./tmp is not /tmp
		return false
	}
	timeFollows := len(after) > 1 && after[0] == 't' && isDigit(after[1]) && date.MatchString(found)
	return timeFollows || !joinedAfter(found, after, joiners)
}

func joinedBefore(before, found, joiners string) bool {
	near := before[max(len(before)-maxJoint-utf8.UTFMax, 0):]
	beyond := strings.TrimRight(near, joiners)
	return joins(near[len(beyond):], last(beyond), first(found)) ||
		len(before) > 1 && joinsDigits(before[len(before)-2], before[len(before)-1], found[0])
}

func joinedAfter(found, after, joiners string) bool {
	near := after[:min(len(after), maxJoint+utf8.UTFMax)]
	beyond := strings.TrimLeft(near, joiners)
	return joins(near[:len(near)-len(beyond)], first(beyond), last(found)) ||
		len(after) > 1 && joinsDigits(found[len(found)-1], after[0], after[1])
}

// maxJoint is how much punctuation is looked across.
const maxJoint = 4

// joins reports whether a joint, which may be empty, ties a neighbour to the edge of a value. An ellipsis or a dash does not.
func joins(joint string, neighbour, edge rune) bool {
	return touches(neighbour, edge) && joint != "..." && joint != "--"
}

// joinsDigits is for 12:47 and 47/11. Beside a letter, as in id:47 and orders/47, these marks only set a value off.
func joinsDigits(a, between, b byte) bool {
	return isDigit(a) && isDigit(b) && (between == ':' || between == '/')
}

// touches reports whether a neighbour carries a word on. In a script without spaces, nothing says where one ends.
func touches(neighbour, edge rune) bool {
	inWord := unicode.IsLetter(neighbour) || unicode.IsDigit(neighbour) || unicode.IsMark(neighbour) && !unicode.Is(unicode.Variation_Selector, neighbour)
	return inWord && !isUnspaced(neighbour) && !isUnspaced(edge)
}

// isUnspaced includes Korean, whose particles follow a word directly.
func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 &&
		(r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func first(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func last(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}

package wholevalue

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// fold removes the differences that leave a value the same: letter case, the amount of space, and how a character is encoded.
// Letters that only look alike stay apart, as do ß and ss, since each could make the address of somebody else.
func fold(s string) string {
	return strings.Join(strings.Fields(strings.Map(foldRune, norm.NFC.String(s))), " ")
}

func foldRune(r rune) rune {
	switch {
	case r <= unicode.MaxASCII:
	case r >= '！' && r <= '～': // the wide forms of East Asian keyboards
		r -= '！' - '!'
	case r >= '٠' && r <= '٩':
		return r - '٠' + '0'
	case r >= '۰' && r <= '۹':
		return r - '۰' + '0'
	case r == '\u2010', r == '\u2011', r == '\u2212':
		return '-'
	case r == '’':
		return '\''
	case r == 'ς':
		return 'σ'
	case r == 'İ': // its lower case would be a plain i
		return r
	}
	return unicode.ToLower(r)
}

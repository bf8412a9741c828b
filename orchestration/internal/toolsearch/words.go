package toolsearch

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

var (
	wordStart = regexp.MustCompile(`(\p{Ll}|\d)(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	// Scripts with no spaces are matched character by character.
	word = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+|\d+`)
)

// spaced takes a name such as crm.getOrder_byID apart.
func spaced(name string) string {
	return strings.Join(strings.FieldsFunc(wordStart.ReplaceAllString(name, "$1$3 $2$4"), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), " ")
}

// terms returns the stems of a text's words, without accents, and less those that say nothing.
func terms(text string) (stems []string) {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
	for _, found := range word.FindAllString(strings.ToLower(wordStart.ReplaceAllString(text, "$1$3 $2$4")), -1) {
		if !english.IsStopWord(found) {
			stems = append(stems, english.Stem(found, true))
		}
	}
	return stems
}

// politeness has the words that people put around a request. They are rare in descriptions, so a match would count for much.
var politeness = terms("please could would tell help know want need provide like thanks hi hello hey assist look let also give show kind wonder try sure m d ll re ve")

// queryTerms keeps those words only if there are no others.
func queryTerms(query string) []string {
	all := terms(query)
	if rest := slices.DeleteFunc(slices.Clone(all), func(term string) bool { return slices.Contains(politeness, term) }); len(rest) > 0 {
		return rest
	}
	return all
}

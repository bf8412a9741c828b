package recheck

import (
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// words is a set of words in lower case, and of numbers in one form. It is a hint, and much looser than what grounds a value.
type words map[string]bool

var (
	wordOrNumber = regexp.MustCompile(`[\pL\pM]+|\d+(?:,\d{3})*(?:\.\d+)?`)
	camelCase    = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	smallNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
)

func wordsOf(texts ...string) words {
	set := words{}
	for _, text := range texts {
		for _, word := range wordOrNumber.FindAllString(strings.ToLower(camelCase.ReplaceAllString(text, "$1 $2")), -1) {
			if at := slices.Index(smallNumbers, word); at >= 0 {
				word = strconv.Itoa(at)
			} else if number, err := strconv.ParseFloat(strings.ReplaceAll(word, ",", ""), 64); err == nil && word[0] <= '9' {
				word = numberWord(number)
			}
			set[word] = true
		}
	}
	return set
}

func numberWord(number float64) string { return strconv.FormatFloat(math.Abs(number), 'g', 15, 64) }

// wordsIn collects the words of a value's texts and numbers.
func wordsIn(value any) words {
	var texts []string
	eachLeaf("", value, func(_ string, leaf any) {
		switch leaf := leaf.(type) {
		case string:
			texts = append(texts, leaf)
		case json.Number:
			texts = append(texts, leaf.String())
		}
	})
	return wordsOf(texts...)
}

// eachLeaf visits all that is no list, object or null, with the name of the member that holds it.
func eachLeaf(name string, value any, visit func(name string, leaf any)) {
	switch value := value.(type) {
	case object:
		for name, member := range value {
			eachLeaf(name, member, visit)
		}
	case []any:
		for _, item := range value {
			eachLeaf(name, item, visit)
		}
	case nil:
	default:
		visit(name, value)
	}
}

func (w words) hasAll(other words) bool {
	for word := range other {
		if !w[word] {
			return false
		}
	}
	return true
}

func (w words) numbers() words {
	numbers := maps.Clone(w)
	maps.DeleteFunc(numbers, func(word string, _ bool) bool { return word[0] > '9' })
	return numbers
}

// stems keeps the start of each word that has at least shortest letters, so that "rating" meets "ratings".
func (w words) stems(shortest int) words {
	const stemLetters = 5
	stems := words{}
	for word := range w {
		if letters := utf8.RuneCountInString(word); letters >= shortest && word[0] > '9' && word != "get" {
			stems[string([]rune(word)[:min(letters, stemLetters)])] = true
		}
	}
	return stems
}

// shareOf says how much of a name or a description stands among the words, from 0 to 1.
func (w words) shareOf(name string, shortest int) float64 {
	own, found := w.stems(shortest), 0
	wanted := wordsOf(name).stems(shortest)
	for stem := range wanted {
		if own[stem] || own[stem+"s"] {
			found++
		}
	}
	return float64(found) / float64(max(len(wanted), 1))
}

// scales are those at which people write a number: as it is, in per cent, and in thousands, millions and billions.
var scales = []float64{1, 100, 1e-3, 1e-6, 1e-9}

// support reports whether the words give each part of a value. They give a flag by naming it.
func (w words) support(name string, value any) bool {
	leaves, supported := 0, 0
	eachLeaf(name, value, func(name string, leaf any) {
		if leaves++; w.supportLeaf(name, leaf) {
			supported++
		}
	})
	return leaves > 0 && supported == leaves
}

func (w words) supportLeaf(name string, leaf any) bool {
	switch leaf := leaf.(type) {
	case bool:
		return leaf && w.shareOf(name, 4) >= 0.5
	case json.Number:
		number, _ := leaf.Float64() // one out of range is infinite, and so stands nowhere
		return slices.ContainsFunc(scales, func(scale float64) bool { return w[numberWord(number*scale)] })
	}
	own := wordsIn(leaf)
	return len(own) > 0 && w.hasAll(own)
}

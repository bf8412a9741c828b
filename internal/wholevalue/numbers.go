package wholevalue

import (
	"regexp"
	"slices"
	"strings"
)

// The ways to write a number. With a leading zero, digits are a code and no number.
var (
	withPoint  = regexp.MustCompile(`^(0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|[1-9]\d{0,2}(?:'\d{3})+)(?:\.(\d+))?$`)
	withComma  = regexp.MustCompile(`^(?:([1-9]\d*),(\d\d?)|(0),(\d+)|([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?)$`)
	withSpaces = regexp.MustCompile(`^[1-9]\d{0,2}(?: \d{3}){1,6}(?:[.,]\d\d?)?`)

	separators = strings.NewReplacer(",", "", ".", "", "'", "")
)

// These may touch a number without making it part of an id.
var (
	currencies = []string{"eur", "euro", "euros", "usd", "gbp", "chf", "jpy", "cad", "aud", "inr"}
	prefixes   = append([]string{"no.", "nr."}, currencies...)
	suffixes   = append([]string{"kg", "km", "cm", "mm", "ml", "lb", "lbs", "pcs"}, currencies...)
)

// readNumber returns the plain form of an unsigned number, or "". Only in euros is 1.250 more than a thousand.
func readNumber(written string, inEuros bool) string {
	if written != "" && written[0] != '0' && !strings.ContainsFunc(written, func(r rune) bool { return r < '0' || r > '9' }) {
		return written
	}
	forms := []*regexp.Regexp{withPoint, withComma}
	if inEuros {
		slices.Reverse(forms)
	}
	for _, form := range forms {
		if found := form.FindStringSubmatch(written); found != nil {
			parts := append(slices.DeleteFunc(found[1:], func(part string) bool { return part == "" }), "")
			return strings.TrimSuffix(separators.Replace(parts[0])+"."+strings.TrimRight(parts[1], "0"), ".")
		}
	}
	return ""
}

// numbersIn returns the plain form of each number that stands in a folded text.
func numbersIn(text string) map[string]bool {
	numbers := map[string]bool{}
	add := func(from, to int) bool {
		number := numberAt(text[:from], text[from:to], text[to:])
		numbers[number] = true
		return number != ""
	}
	for at := 0; at < len(text); at++ {
		if !isDigit(text[at]) {
			continue
		}
		end := endOfDigits(text, at)
		if end-at <= 3 && end+1 < len(text) && text[end] == ' ' && isDigit(text[end+1]) {
			if spaced := withSpaces.FindString(text[at:min(at+40, len(text))]); spaced != "" {
				add(at, at+len(spaced))
			}
		}
		// What is no number as a whole may be a list, or a row of a table.
		if run := text[at:end]; !add(at, end) && strings.Contains(run, ",") && (readNumber(run, false) == "" || touches(last(text[:at]), '0')) {
			for item := range strings.SplitSeq(run, ",") {
				add(at, at+len(item))
				at += len(item) + 1
			}
		}
		at = end
	}
	return numbers
}

// endOfDigits goes on across a separator that has a digit on both sides.
func endOfDigits(text string, at int) int {
	for at < len(text) && (isDigit(text[at]) || at+1 < len(text) && isDigit(text[at+1]) && strings.IndexByte(".,'", text[at]) >= 0) {
		at++
	}
	return at
}

// numberAt returns "" for digits that are part of something else.
func numberAt(before, digits, after string) string {
	inEuros := false
	for _, euro := range []string{"€", "eur"} {
		inEuros = inEuros || strings.HasSuffix(strings.TrimSuffix(before, " "), euro) || strings.HasPrefix(strings.TrimPrefix(after, " "), euro)
	}
	for _, prefix := range prefixes {
		if rest, found := strings.CutSuffix(before, prefix); found && !touches(last(rest), '0') {
			before = rest
		}
	}
	for _, suffix := range suffixes {
		if rest, found := strings.CutPrefix(after, suffix); found && !touches(first(rest), '0') {
			after = rest
		}
	}
	if !isWhole(before, digits, after) {
		return ""
	}
	if strings.HasSuffix(before, " .") || strings.HasSuffix(before, "$.") || strings.HasSuffix(before, "\n.") || before == "." {
		digits = "0." + digits
	}
	number := readNumber(strings.ReplaceAll(digits, " ", ""), inEuros)
	if number != "" && strings.HasSuffix(before, "-") && !strings.HasSuffix(before, "--") {
		return "-" + number
	}
	return number
}

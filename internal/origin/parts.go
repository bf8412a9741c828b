package origin

import (
	"encoding/json"
	"regexp"
	"strings"

	"callyard.dev/callyard/internal/wholevalue"
)

const (
	separators = " \t\r\n,;"
	address    = `([^\s<>@,;]+@[^\s<>@,;]+)`
	word       = `\pL[\pL\pM'’-]*\.?`
)

var (
	// recipient is an address, with or without a name.
	recipient = regexp.MustCompile(`^(?:("[^"<>]*"\s*|[^<>@,;]*)<` + address + `>|` + address + `)`)
	// plainName need not be found. Anything else must, or an address at its end would ground a link or a command.
	plainName = regexp.MustCompile(`^(?:` + word + `(?:,? ` + word + `){0,4})?$`)
)

// partsOf returns what must be found of a value. A text that lists recipients is as good as a list.
func partsOf(value any) (parts []string) {
	if number, isNumber := value.(json.Number); isNumber {
		return []string{wholevalue.Number(number)}
	}
	text, _ := value.(string)
	if strings.TrimSpace(text) == "" {
		return nil
	} else if !strings.Contains(text, "@") {
		return []string{text}
	}
	for rest := strings.TrimLeft(text, separators); rest != ""; {
		found := recipient.FindStringSubmatch(rest)
		if found == nil {
			return []string{text}
		}
		if name := strings.Trim(found[1], separators+`"`); !plainName.MatchString(name) {
			parts = append(parts, name)
		}
		parts, rest = append(parts, found[2]+found[3]), strings.TrimLeft(rest[len(found[0]):], separators)
	}
	return parts
}

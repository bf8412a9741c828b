package console

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// maxIndented bounds the JSON that is laid out, since deep nesting multiplies its size.
const maxIndented = 16 << 10

// pretty stays valid JSON: what text.Block spells out can only be inside a string.
func pretty(value json.RawMessage) string {
	var out bytes.Buffer
	if len(value) > maxIndented || json.Indent(&out, value, "", "  ") != nil {
		return text.ForPage(string(value))
	}
	return text.Block(out.String())
}

type field struct {
	Name, Value string
	IsText      bool
}

// fieldsOf lists an object's members whole and as written. It returns none for any other value.
func fieldsOf(object json.RawMessage) (fields []field) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		var value json.RawMessage
		name, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return nil
		}
		f := field{Name: text.Line(fmt.Sprint(name)), Value: pretty(value)}
		if content := api.Text(value); value[0] == '"' && strings.TrimSpace(content) != "" {
			f.Value, f.IsText = text.ForPage(content), true
		}
		fields = append(fields, f)
	}
	return fields
}

// joinStrings spells out a list of strings. Any other value stays as it is written.
func joinStrings(value json.RawMessage) string {
	var items []string
	if json.Unmarshal(value, &items) != nil {
		return api.Text(value)
	}
	return strings.Join(items, ", ")
}

func duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}

func relative(t time.Time) string {
	switch ahead := time.Until(t); {
	case ahead >= time.Minute:
		return "in " + duration(ahead)
	case ahead > time.Second:
		return "within a minute"
	case ahead > -time.Minute:
		return "just now"
	default:
		return duration(-ahead) + " ago"
	}
}

func count(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// sentence gives an error's message a capital and a full stop. The viewer's name keeps its spelling.
func (v viewer) sentence(message string) string {
	if first, size := utf8.DecodeRuneInString(message); size > 0 && !strings.HasPrefix(message, v.Name+" ") {
		message = string(unicode.ToUpper(first)) + message[size:]
	}
	return strings.TrimRight(message, ". ") + "."
}

// messageOf leaves out a refusal's code.
func messageOf(err error) string {
	if refusal, ok := errors.AsType[*contracts.Error](err); ok {
		return refusal.Message
	}
	return err.Error()
}

func prefixed(prefix, value string) string {
	if value == "" {
		return ""
	}
	return prefix + value
}

func by(name string) string { return prefixed(" by ", name) }

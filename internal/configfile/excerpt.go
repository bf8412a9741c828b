package configfile

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// Excerpts cuts the parts of a file out as their author wrote them: with comments, and with no variable filled in.
// Each excerpt is a file of its own that means what the part does. Where the lines alone would not, as when they
// use an anchor from elsewhere or share a line with another part, it is written anew.
type Excerpts struct {
	file  *File
	whole json.RawMessage
	// sections has the top-level values, and members those that have been asked for by key or by index.
	sections map[string]json.RawMessage
	members  map[string]map[any]json.RawMessage
}

// Excerpts prepares the file for them.
func (f *File) Excerpts() Excerpts {
	e := Excerpts{file: f, whole: AsWritten(strings.Join(f.lines, "\n")), members: map[string]map[any]json.RawMessage{}}
	_ = json.Unmarshal(e.whole, &e.sections) // with none, each excerpt is empty
	return e
}

// AsWritten returns the value of a file's text with no variable filled in, or nil if it has none.
func AsWritten(source string) (value json.RawMessage) {
	if _, err := Decode("", source, &value, Verbatim); err != nil {
		return nil
	}
	return value
}

// Rewrite returns the first text that has a value from [AsWritten], or else writes one.
func Rewrite(value json.RawMessage, candidates ...string) string {
	if value == nil {
		return ""
	}
	for _, candidate := range candidates {
		// People read it in a terminal or an editor, where nothing may hide or reorder it.
		if candidate = text.Block(candidate); bytes.Equal(AsWritten(candidate), value) {
			return candidate
		}
	}
	written, _ := encode(value, Verbatim)
	return written
}

// Whole returns all of the file.
func (e Excerpts) Whole() string { return Rewrite(e.whole, strings.Join(e.file.lines, "\n")) }

// Top returns the top-level keys with these names.
func (e Excerpts) Top(keys ...string) string {
	var members [][]byte
	var lines []string
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return e.sections[key] == nil })
	slices.SortStableFunc(keys, func(a, b string) int { return e.file.Line(Path{a}) - e.file.Line(Path{b}) })
	for _, key := range keys {
		members, lines = append(members, slices.Concat(jsonx.Must(key), []byte(":"), e.sections[key])), append(lines, e.section(key)...)
	}
	if members == nil {
		return ""
	}
	return Rewrite(slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), joinLines(lines))
}

// Entry returns a section with only one of its keys.
func (e Excerpts) Entry(section, key string) string {
	value := e.member(section, key)
	if value == nil {
		return ""
	}
	above, own := e.block(e.file.Line(Path{section, key}) - 1)
	candidates := []string{joinLines(slices.Concat([]string{section + ":"}, above, own))}
	if len(e.members[section]) == 1 {
		candidates = append(candidates, joinLines(e.section(section)))
	}
	return Rewrite(jsonx.Must(map[string]any{section: map[string]any{key: value}}), candidates...)
}

// Item returns an item of a section's list, without the list.
func (e Excerpts) Item(section string, index int) string {
	first := max(0, e.file.Line(Path{section, index})-1)
	for first > 0 && !isItem(e.file.lines[first]) {
		first--
	}
	above, own := e.block(first)
	lines := slices.Concat(above, []string{strings.Replace(own[0], "-", " ", 1)}, own[1:])
	margin := indentOf(lines[max(0, slices.IndexFunc(lines, hasContent))])
	for i, line := range lines {
		lines[i] = line[min(margin, indentOf(line)):]
	}
	return Rewrite(e.member(section, index), joinLines(lines))
}

func (e Excerpts) member(section string, step any) json.RawMessage {
	if e.members[section] == nil {
		var byKey map[string]json.RawMessage
		var items []json.RawMessage
		_, _ = json.Unmarshal(e.sections[section], &byKey), json.Unmarshal(e.sections[section], &items) // it is one of the two
		e.members[section] = map[any]json.RawMessage{}
		for key, value := range byKey {
			e.members[section][key] = value
		}
		for index, value := range items {
			e.members[section][index] = value
		}
	}
	return e.members[section][step]
}

var disabledKey = regexp.MustCompile(`^\s*#[\s#-]*\{?[a-z_]+:(\s|$)`)

// section leaves out the comment above if that is another section, put out of use. It may hold credentials.
func (e Excerpts) section(key string) []string {
	above, own := e.block(e.file.Line(Path{key}) - 1)
	if slices.ContainsFunc(above, disabledKey.MatchString) {
		return own
	}
	return slices.Concat(above, own)
}

// block returns the lines of the key or item that begins at an index, and the comment above them.
func (e Excerpts) block(first int) (above, own []string) {
	lines := e.file.lines
	first = max(0, min(first, len(lines)-1))
	indent, start, end := indentOf(lines[first]), first, first+1
	for i := first - 1; i >= 0 && !hasContent(lines[i]); i-- {
		if isBlank(lines[i]) && indent > 0 {
			continue
		} else if isBlank(lines[i]) || indentOf(lines[i]) > indent {
			break
		}
		start = i
	}
	// A comment that is no deeper than the key may begin a neighbour that is out of use. The deeper comments after it are that one's.
	inNeighbour := false
	for i := first + 1; i < len(lines); i++ {
		line, own, deeper := lines[i], indentOf(lines[i]) == indent, indentOf(lines[i]) > indent
		switch {
		case isBlank(line):
		case !hasContent(line):
			if inNeighbour = inNeighbour || !deeper; !inNeighbour {
				end = i + 1
			}
		case deeper || own && (isItem(line) && !isItem(lines[first]) || strings.IndexAny(line, "]}") == indent):
			end, inNeighbour = i+1, false
		default:
			return lines[start:first], lines[first:end]
		}
	}
	return lines[start:first], lines[first:end]
}

func indentOf(line string) int        { return len(line) - len(strings.TrimLeft(line, " ")) }
func isBlank(line string) bool        { return strings.TrimSpace(line) == "" }
func isItem(line string) bool         { return strings.HasPrefix(strings.TrimSpace(line)+" ", "- ") }
func joinLines(lines []string) string { return strings.Join(lines, "\n") + "\n" }

package authoring

import (
	"regexp"
	"strings"
)

// level is a mapping or a list that is open at the caret.
type level struct {
	indent     int
	list, flow bool
	// key is the one whose value is being written, and values has those of the keys so far that are plain text.
	key    string
	values map[string]string
}

// caret is a place in YAML that is still being typed, and that no parser would take.
type caret struct {
	levels []level
	// typed is the start of the key or value there.
	typed string
	// afterKey says that a key is on its line, and inText that it is in a comment or a text of several lines.
	afterKey, inText bool
}

const maxLevels = 100

var leadingKey = regexp.MustCompile(`^("[^"]*"|'[^']*'|[^\s"'#{\[][^:#]*):( +|$)`)

// caretAfter reads the text before the caret.
func caretAfter(before string) (c caret) {
	lines := strings.Split(before, "\n")
	textAbove := -1 // the indentation of a key whose value has several lines
	for i, line := range lines {
		rest := strings.TrimLeft(line, " ")
		indent := len(line) - len(rest)
		c.typed, c.afterKey, c.inText = "", false, textAbove >= 0 && indent > textAbove || strings.HasPrefix(rest, "#")
		switch {
		case len(c.levels) > maxLevels:
			return caret{inText: true}
		case c.inText || rest == "" && i < len(lines)-1:
		case c.top().flow:
			c.readFlow(rest)
		default:
			textAbove = c.readBlock(indent, rest)
		}
	}
	return c
}

func (c *caret) top() *level {
	if len(c.levels) == 0 {
		return &level{indent: -1}
	}
	return &c.levels[len(c.levels)-1]
}

func (c *caret) open(l level) {
	l.values = map[string]string{}
	c.levels = append(c.levels, l)
}

func (c *caret) close() { c.levels = c.levels[:max(0, len(c.levels)-1)] }

// readBlock returns the indentation of the line's key if a text of several lines begins, or else -1.
func (c *caret) readBlock(indent int, rest string) int {
	for c.top().indent > indent || c.top().indent == indent && c.top().list && !strings.HasPrefix(rest, "- ") {
		c.close()
	}
	for strings.HasPrefix(rest, "- ") && len(c.levels) <= maxLevels {
		if !c.top().list || c.top().indent != indent {
			c.open(level{indent: indent, list: true})
		}
		item := strings.TrimLeft(rest[1:], " ")
		indent, rest = indent+len(rest)-len(item), item
	}
	if c.top().indent == indent {
		c.top().key = ""
	}
	if key := leadingKey.FindStringSubmatch(rest); key != nil {
		if c.top().indent != indent {
			c.open(level{indent: indent})
		}
		c.top().key, c.afterKey, rest = unquoted(key[1]), true, rest[len(key[0]):]
		value, _, _ := strings.Cut(rest, " #")
		c.top().values[c.top().key] = unquoted(value)
	}
	switch {
	case strings.IndexAny(rest, "{[") == 0:
		c.readFlow(rest)
	case strings.IndexAny(rest, "|>") == 0:
		return c.top().indent
	default:
		c.typed, c.inText = strings.TrimLeft(rest, `"'`), strings.Contains(" "+rest, " #")
	}
	return -1
}

var flowToken = regexp.MustCompile(`"(?:\\.|[^"\\])*"?|'[^']*'?| #.*|: |[\[\]{},: ]|[^\[\]{},: ]+`)

// readFlow reads a line between brackets or braces.
func (c *caret) readFlow(rest string) {
	for _, token := range flowToken.FindAllString(rest, -1) {
		switch top := c.top(); {
		case len(c.levels) > maxLevels || strings.HasPrefix(token, " #"):
			c.inText = true
			return
		case token == "{" || token == "[":
			c.open(level{flow: true, list: token == "["})
			c.typed, c.afterKey = "", false
		case !top.flow:
			c.inText = true
		case token == "}" || token == "]":
			c.close()
			c.typed, c.inText = "", !c.top().flow
		case token == ",":
			top.values[top.key] = unquoted(c.typed)
			top.key, c.typed, c.afterKey = "", "", false
		case strings.HasPrefix(token, ":") && !top.list && top.key == "":
			top.key, c.typed, c.afterKey = unquoted(c.typed), "", true
		default:
			c.typed = strings.TrimLeft(c.typed+token, ` "'`)
		}
	}
}

func unquoted(text string) string { return strings.Trim(text, ` "'`) }

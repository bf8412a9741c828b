package slack

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// content is a message. Its title is what a notification shows, and has no word of a model's or a user's.
type content struct {
	title  string
	blocks []slackapi.Block
}

func (c content) options() slackapi.MsgOption {
	return slackapi.MsgOptionCompose(
		slackapi.MsgOptionText(c.title, true), slackapi.MsgOptionBlocks(c.blocks...),
		slackapi.MsgOptionParse(false), slackapi.MsgOptionDisableMarkdown(), slackapi.MsgOptionDisableLinkUnfurl(), slackapi.MsgOptionDisableMediaUnfurl(),
	)
}

func (c content) digest() string { return fmt.Sprintf("%x", sha256.Sum256(jsonx.Must(c.blocks))) }

// section adds a titled block of lines, unless there are none. It reports whether they had to be cut.
func (c *content) section(title string, limit int, lines ...string) (cut bool) {
	if len(lines) == 0 {
		return false
	}
	// One long value must not push the others out.
	const shortest = 80
	each := limit
	if len(escape(strings.Join(lines, " "))) > limit {
		each = max(limit/len(lines)-len("…\n"), shortest)
	}
	shown := title
	for i, line := range lines {
		fitted := fit(line, each)
		if len(shown)+len(fitted) > len(title)+limit {
			shown, cut = shown+fmt.Sprintf("\n… and %d more", len(lines)-i), true
			break
		}
		shown, cut = shown+"\n"+fitted, cut || fitted != escape(line)
	}
	c.blocks = append(c.blocks, slackapi.NewSectionBlock(plain(strings.TrimPrefix(shown, "\n")), nil, nil, slackapi.SectionBlockOptionExpand(true)))
	return cut
}

// escape keeps text on its line, and from the three characters with which Slack's mentions and links are written.
func escape(untrusted string) string { return slackutilsx.EscapeMessage(text.Line(untrusted)) }

// fit is escape, cut to a number of bytes.
func fit(untrusted string, limit int) string {
	escaped := escape(untrusted)
	if len(escaped) <= limit {
		return escaped
	}
	head := text.Head(escaped, limit)
	if entity := strings.LastIndexByte(head, '&'); entity > strings.LastIndexByte(head, ';') {
		head = head[:entity]
	}
	return head + "…"
}

// plain is text in which Slack finds no formatting, emoji, mention or link.
func plain(escaped string) *slackapi.TextBlockObject {
	return slackapi.NewTextBlockObject(slackapi.PlainTextType, escaped, false, false)
}

// members returns a line for each. Values stay JSON, so that a text cannot pass for a number or for another member.
func members(values map[string]json.RawMessage) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, name+": "+string(values[name]))
	}
	return lines
}

package model

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"callyard.dev/callyard/internal/schema"
)

const thinkOpen, thinkClose = "<think>", "</think>"

// speech collects a reply's text, and passes on each new part that is meant for the user.
type speech struct {
	say     func(string)
	written strings.Builder
	said    int
}

func (s *speech) write(more string) {
	s.written.WriteString(more)
	if s.said > 0 {
		s.say(more)
		return
	}
	all := s.written.String()
	// Until more has come, "<th" may be the start of either.
	if _, text := splitThinking(all); text != "" && !strings.HasPrefix(thinkOpen, strings.TrimSpace(all)) {
		s.said = len(text)
		s.say(text)
	}
}

// splitThinking separates the reasoning that some servers leave at the start of the text.
func splitThinking(all string) (thinking, text string) {
	if !strings.HasPrefix(strings.TrimLeftFunc(all, unicode.IsSpace), thinkOpen) {
		return "", all
	}
	_, text, _ = strings.Cut(all, thinkClose)
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	return all[:len(all)-len(text)], text
}

var (
	callMarkup = regexp.MustCompile(`(?i)</?(\w+:)?(tool_?call|function_?call|tool_use)s?\b|<function[= ]|<invoke\b|\[TOOL_(CALLS|REQUEST)\]|` +
		"<[|｜](python_tag|tool[_▁]call|DSML)|```tool_(code|call)|to=functions\\.|\\bfunctools\\[")
	nameAndArguments = regexp.MustCompile(`["'](?:name|tool|tool_name|function|action|recipient_name)["']\s*:\s*["'](?:functions\.)?([\w.-]+)["']`)
	argumentsKey     = regexp.MustCompile(`["'](arguments|parameters|args|params|input|action_input|tool_input)["']\s*:`)
	bareCall         = regexp.MustCompile("(?s)^(?:```\\w*\\s*|`)?\\[?(?:functions\\.)?([\\w-]+)\\s*(?:\\(.*\\)|\\{.*\\})\\]?\\s*`*$")
	reactCall        = regexp.MustCompile(`(?m)^Action:\s*([\w-]+)\s*\nAction Input:`)
)

// WritesCall reports whether text is a call to one of the tools, written out instead of made.
func WritesCall(text string, tools []schema.Tool) bool {
	text = strings.TrimSpace(text)
	if at := callMarkup.FindStringIndex(text); at != nil && len(tools) > 0 {
		return at[0] == 0 || slices.ContainsFunc(tools, func(tool schema.Tool) bool { return strings.Contains(text, tool.Name) })
	}
	names := slices.Concat(bareCall.FindAllStringSubmatch(text, 1), reactCall.FindAllStringSubmatch(text, 1))
	if argumentsKey.MatchString(text) {
		names = append(names, nameAndArguments.FindAllStringSubmatch(text, -1)...)
	}
	return slices.ContainsFunc(names, func(match []string) bool {
		return slices.ContainsFunc(tools, func(tool schema.Tool) bool { return tool.Name == match[1] })
	})
}

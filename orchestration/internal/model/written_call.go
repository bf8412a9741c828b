package model

import (
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/schema"
)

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

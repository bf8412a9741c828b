package recheck

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

// The ways of asking again.
const (
	// plainKind leaves out Callyard's own sentences, any of which makes a small model readier to call a tool that does not fit.
	plainKind = "plain"
	// listedKind also puts the arguments before the message, since a small model overlooks optional ones in a schema.
	listedKind = "listed"
	// argumentKind asks for one value, with no tools.
	argumentKind = "argument"
)

const maxArgumentTokens = 80

// Prompt returns what a request of a check asks, given the prompt that brought the first calls. Past
// prompts are rebuilt by it, so a change to its words takes a new [model.Revision].
func Prompt(prompt model.Prompt, first []api.ModelCall, request api.CheckRequest) model.Prompt {
	if !usesDate(first, prompt.Now) {
		prompt.Now = ""
	}
	prompt.Instructions, prompt.Entries = ownInstructions(prompt), slices.Clone(prompt.Entries)
	message := &prompt.Entries[len(prompt.Entries)-1]
	switch request.Kind {
	case listedKind:
		var lines []string
		for _, tool := range prompt.Tools {
			if slices.ContainsFunc(first, func(c api.ModelCall) bool { return c.Tool == tool.Name }) {
				lines = append(lines, describe(parametersOf(tool), "")...)
			}
		}
		message.Text = "Arguments to fill in:\n" + strings.Join(lines, "\n") + "\n\nRequest: " + message.Text
	case argumentKind:
		return forArgument(prompt, message.Text, request)
	}
	return prompt
}

func ownInstructions(prompt model.Prompt) string {
	return strings.TrimSpace(strings.TrimPrefix(prompt.Instructions, definition.DefaultInstructions))
}

var year = regexp.MustCompile(`\d{4}`)

// usesDate reports whether the calls may have worked something out from today's date, which the other replies must then know too.
func usesDate(calls []api.ModelCall, now string) bool {
	this, _ := strconv.Atoi(year.FindString(now)) // with no date there is nothing to keep
	near := regexp.MustCompile(fmt.Sprintf("%d|%d|%d", this-1, this, this+1))
	return slices.ContainsFunc(calls, func(c api.ModelCall) bool { return near.MatchString(c.Arguments) })
}

func describe(parameters []schema.Parameter, prefix string) (lines []string) {
	for _, p := range parameters {
		if p.Type == "object" && len(p.Members) > 0 {
			lines = append(lines, describe(membersOf(p), prefix+p.Name+".")...)
		} else {
			lines = append(lines, "- "+prefix+p.Name+": "+p.Description)
		}
	}
	return lines
}

func forArgument(prompt model.Prompt, message string, request api.CheckRequest) model.Prompt {
	tool, _ := toolNamed(prompt, request.Tool) // the first reply has called it
	question := fmt.Sprintf("%s\n\nFrom the request above, give %q as JSON.", message, request.Argument)
	for _, p := range parametersOf(tool) {
		if p.Name == request.Argument && p.Description != "" {
			question += " " + p.Description
		}
	}
	var whole struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal(prompt.Shown(tool.Schema).In(schema.Plain), &whole) // it was written from an object
	answer := object{"type": "object", "required": []string{request.Argument}, "properties": object{request.Argument: whole.Properties[request.Argument]}}
	settings := model.Constrained(prompt.Settings, jsonx.Must(answer))
	settings.MaxTokens = min(cmp.Or(settings.MaxTokens, maxArgumentTokens), maxArgumentTokens)
	return model.Prompt{Settings: settings, Now: prompt.Now, Entries: []transcript.Entry{{Text: question}}}
}

package recheck

import (
	"cmp"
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
	// plainKind leaves out Callyard's own sentences and sorts the schemas. Each makes a small model less ready to call a tool that does not fit.
	plainKind = "plain"
	// listedKind requires every argument and lists them before the message, since a small model overlooks optional ones.
	listedKind = "listed"
	// argumentKind asks for one text, with no tools.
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
	case plainKind:
		prompt.Sorted = true
	case listedKind:
		prompt.Tools = calledTools(prompt.Tools, first)
		var lines []string
		for i, tool := range prompt.Tools {
			prompt.Tools[i].Schema = tool.Schema.WithAllRequired()
			lines = append(lines, describe(parametersOf(prompt.Shown(prompt.Tools[i].Schema)), "")...)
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

func describe(of parameter, prefix string) (lines []string) {
	for _, name := range of.Required {
		if p := of.Properties[name]; len(p.Properties) > 0 {
			lines = append(lines, describe(p, prefix+name+".")...)
		} else {
			lines = append(lines, "- "+prefix+name+": "+p.Description)
		}
	}
	return lines
}

func forArgument(prompt model.Prompt, message string, request api.CheckRequest) model.Prompt {
	tool := prompt.Tools[slices.IndexFunc(prompt.Tools, func(tool schema.Tool) bool { return tool.Name == request.Tool })]
	description := parametersOf(tool.Schema).Properties[request.Argument].Description
	question := fmt.Sprintf("%s\n\nFrom the request above, give %q as JSON. %s", message, request.Argument, description)
	answer := object{"type": "object", "required": []string{request.Argument}, "properties": object{request.Argument: object{"type": "string"}}}
	settings := model.Constrained(prompt.Settings, jsonx.Must(answer))
	settings.MaxTokens = min(cmp.Or(settings.MaxTokens, maxArgumentTokens), maxArgumentTokens)
	return model.Prompt{Settings: settings, Now: prompt.Now, Entries: []transcript.Entry{{Text: question}}}
}

package playbook

import (
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
)

// What follows compiles, but fails when it runs, or does not do what it seems to. Each is a warning.

const variablePath = `(?:input|steps|errors|context|item|result)(?:\.\w+|\[\d+\])+`

var (
	// singleBraces is an expression as a summary, a shell or a format string would have it.
	singleBraces = regexp.MustCompile(`\$?\{ *(` + variablePath + `|\w+) *\}|\$(` + variablePath + `)|^(` + variablePath + `)$`)
	fileName     = regexp.MustCompile(`^(input|result|errors|steps|context|item)\.\w{2,4}$`)
	statement    = regexp.MustCompile(`\{%.*?%\}`)
	inBraces     = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
)

func (c *checker) doubtText(at configfile.Path, written string) {
	outside := inBraces.ReplaceAllString(written, " ")
	if statement.MatchString(outside) {
		c.notes.Warnf(at, "{%% … %%} is sent as it is written; write {{ condition ? 'this' : 'that' }}, or use when or for_each")
	}
	for _, found := range singleBraces.FindAllStringSubmatch(outside, maxSteps) {
		meant := found[1] + found[2] + found[3]
		switch isInput := c.hasInput(strings.TrimPrefix(meant, "input.")); {
		case isInput && !strings.Contains(meant, "."):
			meant = "input." + meant
		case found[3] != "" && !isInput && fileName.MatchString(meant) && !c.hasStep(strings.TrimPrefix(meant, "steps.")),
			!strings.ContainsAny(meant, ".[") && !slices.Contains([]string{"user", "item", "index", "result"}, meant):
			continue
		}
		c.notes.Warnf(at, `%s is sent as it is written; for its value write "{{ %s }}", and for that text "{{ '%[1]s' }}"`, found[0], meant)
		return
	}
}

func (c *checker) hasInput(name string) bool {
	return c.Tool.Schema != nil && c.Tool.Schema.Declares(name)
}

func (c *checker) typeOfInput(name string) string {
	if c.Tool.Schema == nil {
		return ""
	}
	return c.Tool.Schema.TypeOf(name)
}

func (c *checker) doubtExpression(at configfile.Path, e *expr.Expr) {
	noMembers := func(value, what string) {
		if members := e.Fields(value); len(members) > 0 {
			c.notes.Warnf(at, "%s is %s, and has no member %s; write %[1]s, or size(%[1]s) for its length", value, what, members[0])
		}
	}
	noMembers("user", "text")
	noMembers("tenant", "text")
	for _, name := range slices.Compact(slices.Sorted(slices.Values(e.Fields("input")))) {
		if what := map[string]string{"string": "text", "array": "a list"}[c.typeOfInput(name)]; what != "" {
			noMembers("input."+name, what)
		}
		if c.mayBeMissing(name) {
			c.notes.Warnf(at, `fails when the optional input %s is left out; make it required, or write has(input.%[1]s) ? input.%[1]s : ''`, name)
		}
	}
	used := e.Fields("steps")
	for _, s := range c.steps {
		switch {
		case !slices.Contains(used, s.ID):
		case s.ForEach != "":
			noMembers("steps."+s.ID, "a list")
		case s.Ask != nil:
			noMembers("steps."+s.ID, "the answer as text")
		}
	}
}

// mayBeMissing holds for an input that is not among the required ones, and that the playbook never asks after.
func (c *checker) mayBeMissing(name string) bool {
	return c.hasInput(name) && len(c.required) > 0 && !slices.Contains(c.required, name) && !c.guarded[name]
}

var guard = regexp.MustCompile(`has\( *input\.(\w+)|input\.\?(\w+)|(\w+)\\?['"] in input`)

func guardedInputs(p Playbook) map[string]bool {
	guarded := map[string]bool{}
	for _, found := range guard.FindAllStringSubmatch(string(jsonx.Must(p)), -1) {
		guarded[found[1]+found[2]+found[3]] = true
	}
	return guarded
}

func (c *checker) doubtStep(at configfile.Path, s step) {
	typeOf := func(source string) string {
		if name, isInput := strings.CutPrefix(source, "input."); isInput {
			return c.typeOfInput(name)
		}
		return ""
	}
	if given := typeOf(s.When); given != "" && given != "boolean" {
		c.notes.Warnf(at.To("when"), "is true or false, and %[1]s is not; compare it, or write has(%[1]s)", s.When)
	}
	if given := typeOf(s.ForEach); given != "" && given != "array" || s.forEach != nil && !s.forEach.MayGiveList() {
		c.notes.Warnf(at.To("for_each"), "must give a list, such as input.items or ['a', 'b']")
	}
	if s.Ask != nil && !isBlank(s.Ask.Choices) && s.Ask.Choices[0] != '[' && !isOneExpression(s.Ask.Choices) {
		c.notes.Warnf(at.To("ask", "choices"), `is a list; write ["Yes", "No"], or one {{ expression }} that gives a list`)
	}
	if s.Model != nil && strings.Contains(s.Model.Instructions, "{{") {
		c.notes.Warnf(at.To("model", "instructions"), "{{ }} is not filled in here; move it to the prompt")
	}
	if s.OnError.Delay > 0 && s.OnError.Retry == 0 {
		c.notes.Warnf(at.To("on_error", "delay"), "is the wait before a retry, and there is none; add retry")
	}
}

func isOneExpression(source []byte) bool {
	var written string
	return jsonx.Unmarshal(source, &written) == nil && strings.HasPrefix(written, "{{") && strings.HasSuffix(written, "}}")
}

package authoring

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/definition"
)

const (
	maxChoices   = 30
	maxHelpBytes = 300
)

// Hints say what the key at the caret means, and what may be typed there.
type Hints struct {
	Key  string `json:"key"`
	Help string `json:"help"`
	// Typed is the text before the caret that a choice replaces.
	Typed   string   `json:"typed"`
	Choices []Choice `json:"choices"`
}

// Choice is a key or a value.
type Choice struct {
	Label string `json:"label"`
	Text  string `json:"text"`
	Help  string `json:"help"`
}

var fileSchema = sync.OnceValue(func() shape {
	root := jsonx.Members(jsonx.Must(configfile.JSONSchema[config.Applicable]()))
	return shape{root: root, own: root}
})

var (
	restOfKey   = regexp.MustCompile(`^([\w.-]*):`)
	plainName   = regexp.MustCompile(`^[a-zA-Z_][\w.-]*$`)
	namesTools  = []string{"call", "tool", "tools", "pinned_tools", "must_succeed"}
	namesAgents = []string{"agent", "agents"}
	topKeys     = map[definition.Kind][]string{
		definition.KindPlaybook: {"name", "description", "input", "steps", "output"},
		definition.KindAgent:    {"agents"}, definition.KindPolicy: {"policies"}, definition.KindTotal: {"totals"}, definition.KindTrigger: {"triggers"},
	}
)

// HintsAt are for a caret between two parts of a definition's text.
func HintsAt(inForce definition.Set, kind definition.Kind, before, after string) Hints {
	c, h := caretAfter(before), &hinter{inForce: inForce, at: fileSchema(), Hints: Hints{Choices: []Choice{}}}
	for _, l := range c.levels {
		h.enter(l)
	}
	if c.inText {
		return h.Hints
	}
	h.Typed = c.typed
	properties := h.at.properties()
	if rest := restOfKey.FindStringSubmatch(after); rest != nil && !c.afterKey {
		h.describe(c.typed+rest[1], h.at.member(c.typed+rest[1]))
		return h.Hints
	}
	switch {
	case strings.HasSuffix(before, ":"): // a value there would stick to its key
	case len(properties) > 0 && !c.afterKey:
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			_, written := c.top().values[key]
			if (!written || c.top().key != "") && (h.name != "" || slices.Contains(topKeys[kind], key)) {
				h.offer(key, quoted(key)+": ", func() string { return h.at.member(key).help() })
			}
		}
	default:
		h.offerValues(kind)
	}
	return h.Hints
}

// hinter follows the caret's levels through the schemas.
type hinter struct {
	Hints
	inForce definition.Set
	at      shape
	// name is the last key on the way. Below args, keys are a tool's own, and name nothing of ours.
	name   string
	inArgs bool
}

func (h *hinter) enter(l level) {
	switch {
	case l.list:
		h.at = h.at.below(h.at.own["items"])
		return
	case l.key == "":
		return
	}
	h.at, h.name = h.at.member(l.key), l.key
	h.describe(l.key, h.at)
	if h.inArgs || l.key != "args" && l.key != "call" {
		return
	}
	if tool := h.tool(l.values["call"]); tool.Schema != nil {
		parameters := jsonx.Members(tool.Schema.Source())
		h.describe(tool.Name, shape{own: map[string]any{"description": tool.Description}})
		if h.inArgs = l.key == "args"; h.inArgs {
			h.at = shape{root: parameters, ofTool: true}.below(parameters)
		}
	}
}

func (h *hinter) describe(key string, s shape) {
	if help := s.help(); help != "" {
		h.Key, h.Help = text.Line(key), short(help)
	}
}

func (h *hinter) tool(name string) definition.Tool {
	tool, builtIn := builtin.Find(name)
	if !builtIn {
		tool, _ = h.inForce.ToolOrPlaybook(name) // it may be half typed
	}
	return tool
}

func (h *hinter) offerValues(kind definition.Kind) {
	var names []string
	switch {
	case h.inArgs || h.at.own == nil || h.at.own["additionalProperties"] != nil:
	case slices.Contains(namesAgents, h.name):
		names = h.inForce.Names(definition.KindAgent)
	case slices.Contains(namesTools, h.name):
		if names = h.inForce.Names(definition.KindTool, definition.KindPlaybook); kind == definition.KindAgent {
			names = append(names, toolnames.ForAgents...)
		}
	}
	if h.at.own["items"] != nil {
		return // the list has not begun
	}
	for _, name := range names {
		h.offer(name, quoted(name), func() string { return h.tool(name).Description })
	}
	for _, value := range h.at.values() {
		if name, isText := value.(string); isText {
			h.offer(name, quoted(name), func() string { return "" })
		} else {
			h.offer(string(jsonx.Must(value)), string(jsonx.Must(value)), func() string { return "" })
		}
	}
}

// offer asks for the help only of what is shown, since a tool is compiled for it.
func (h *hinter) offer(label, insert string, help func() string) {
	if len(h.Choices) < maxChoices && insert != h.Typed && strings.HasPrefix(strings.ToLower(label), strings.ToLower(h.Typed)) {
		h.Choices = append(h.Choices, Choice{text.Line(label), text.Line(insert), short(help())})
	}
}

func quoted(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return string(jsonx.Must(name))
}

func short(help string) string {
	return text.Line(text.Clip(strings.Join(strings.Fields(help), " "), maxHelpBytes))
}

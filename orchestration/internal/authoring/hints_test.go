package authoring

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/orchestration/internal/definition"
)

var shop = definition.NewSet(
	definition.NewVersion(definition.Ref{Kind: definition.KindTool, Name: "refund"}, []byte(`{"name":"refund","description":"Pays money back.","parameters":{
		"type":"object","required":["amount"],"$defs":{"place":{"type":"object","properties":{"city":{"type":"string"},"call":{"type":"string"}}}},
		"properties":{"amount":{"type":"number","description":"In EUR."},"speed":{"enum":["fast","slow"]},"to":{"$ref":"#/$defs/place"}}}}`)),
	definition.NewVersion(definition.Ref{Kind: definition.KindTool, Name: "find"}, []byte(`{"name":"find","description":"Finds."}`)),
	definition.NewVersion(definition.Ref{Kind: definition.KindAgent, Name: "front desk"}, []byte(`{}`)),
)

// hintsAt takes a text in which § is the caret.
func hintsAt(kind definition.Kind, source string) Hints {
	before, after, _ := strings.Cut(source, "§")
	return HintsAt(shop, kind, before, after)
}

const step = "name: p\nsteps:\n  - id: pay\n    call: refund\n"

func TestWhatIsOfferedAtTheCaret(t *testing.T) {
	for _, c := range []struct {
		kind         definition.Kind
		source, want string
	}{
		{"playbook", "§", "description: |input: |name: |output: |steps: "},
		{"playbook", "name: p\nsteps: []\n§", "description: |input: |output: "},
		{"playbook", step + "    a§", "args: |ask: "},
		{"playbook", step + "  - i§", "id: "},
		{"playbook", "steps:\n- id: a\n  on_error:\n    then: §", "fail|continue|handoff"},
		{"playbook", "steps:\n- id: a\no§", "output: "},
		{"playbook", "steps:\n  - call: §", "find|refund"},
		{"playbook", "steps:\n  - call: RE§", "refund"},
		{"playbook", "steps:\n  - call:§", ""},
		{"playbook", step + "    args:\n      §", "amount: |speed: |to: "},
		{"playbook", step + "    args:\n      amount: 1\n\n      # why\n      §", "speed: |to: "},
		{"playbook", step + `    args: {amount: "{{ a, b }}", §`, "speed: |to: "},
		{"playbook", step + "    args: {speed: f§", "fast"},
		{"playbook", step + "    args: {to: {§", "call: |city: "},
		{"playbook", step + "    args: {to: {call: §", ""},
		{"playbook", step + "    args: {amount: 1}\n    k§", "keep: "},
		{"playbook", step + "    keep: §", "true|false"},
		{"playbook", "steps: [{id: a, undo: {call: refund,\n  args: {a§", "amount: "},
		{"playbook", step + "    # a§", ""},
		{"playbook", "description: |\n  steps:\n  s§", ""},
		{"playbook", "description: |\n  steps:\ns§", "steps: "},
		{"agent", "§", "agents: "},
		{"agent", "agents:\n  a:\n    tools: [find, as§", "ask_user"},
		{"agent", "agents:\n  a:\n    tools:\n      - re§", "refund|read_result"},
		{"agent", "agents:\n  tools:\n    ins§", "instructions: "},
		{"policy", "policies:\n  - action: §", "allow|require_approval|deny"},
		{"policy", "policies:\n  - agents: [§", `"front desk"`},
		{"policy", "policies:\n  - facts:\n      order: {call: refund, args: {s§", "speed: "},
		{"total", "totals:\n  a: {w§", "window: "},
		{"trigger", "triggers:\n  a:\n    webhook:\n      verify: s§", "standard|stripe|shopify|slack"},
	} {
		var offered []string
		for _, choice := range hintsAt(c.kind, c.source).Choices {
			offered = append(offered, choice.Text)
		}
		assert.Equal(t, c.want, strings.Join(offered, "|"), c.source)
	}
}

func TestTheHelpIsForTheKeyAtTheCaret(t *testing.T) {
	for source, want := range map[string]string{
		step + "    for_§each: x":          "for_each: A CEL expression that gives a list.",
		step + "    when: a§ > 1":          "when: A CEL condition.",
		step + "    args: {amount: 2§}":    "amount: In EUR. (number; required)",
		step + "    args:\n      sp§eed: ": "speed: (one of fast, slow)",
		"steps:\n  - call: refund§":        "refund: Pays money back.",
	} {
		hints := hintsAt(definition.KindPlaybook, source)
		assert.Equal(t, want, hints.Key+": "+hints.Help, source)
	}
}

func TestAnyTextHasHints(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), strings.Split("steps;args;call;refund;:;: ;- ;\n;  ;{;};[;];,;\";';#; #;|;é", ";")
	for range 5000 {
		var before strings.Builder
		for range random.IntN(25) {
			before.WriteString(pieces[random.IntN(len(pieces))])
		}
		assert.LessOrEqual(t, len(HintsAt(shop, definition.KindPlaybook, before.String(), "").Choices), maxChoices)
	}
	assert.Empty(t, hintsAt(definition.KindPlaybook, strings.Repeat("[", 1<<16)).Choices)
}

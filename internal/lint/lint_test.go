package lint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, contents ...string) (Catalog, error) {
	var names []string
	for _, content := range contents {
		name := filepath.Join(t.TempDir(), "file.yaml")
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
		names = append(names, name)
	}
	return Read(names...)
}

func check(t *testing.T, contents ...string) []Finding {
	catalog, err := read(t, contents...)
	require.NoError(t, err)
	return catalog.Check(3)
}

// found gives each finding as its rule and its subject.
func found(t *testing.T, contents ...string) string {
	var all []string
	for _, f := range check(t, contents...) {
		assert.NotEmpty(t, f.Mend)
		all = append(all, strings.TrimSpace(f.Rule+" "+f.Tool+f.Agent+" "+f.Parameter))
	}
	return strings.Join(all, "; ")
}

const refund = "{name: refund, description: Pay back part or all of an order.}"

func TestDescriptions(t *testing.T) {
	const vague = "vague_description getOrder"
	for description, want := range map[string]string{
		" ":                           "missing_description getOrder",
		"TODO":                        vague,
		"Shop lookup":                 vague,
		"Retrieves the orders.":       vague,
		"A tool that does some stuff": vague,
		"Get an order by its number.": "",
		"注文番号で注文を調べます。":            "",
		"Находит заказ по номеру.": "",
		"${CALLYARD_UNSET}":        "",
	} {
		assert.Equal(t, want, found(t, fmt.Sprintf("[{name: getOrder, description: %q}]", description)), description)
	}
	assert.Empty(t, found(t, "[{name: delete_pending_review, description: Delete a pending review.}]"))
}

func TestLikeness(t *testing.T) {
	const similar = `[{name: find_customer, description: Find a customer by e-mail address.},
 {name: crm_lookup, description: Looks up customers by their e-mail address.}]`
	assert.Equal(t, "similar_descriptions crm_lookup", found(t, similar))
	assert.Equal(t, "similar_descriptions crm_lookup", found(t, similar, "agents: {a: {tools: ['*']}}"))
	assert.Empty(t, found(t, similar, "agents: {a: {tools: [find_customer]}, b: {tools: ['crm_*']}}"), "no agent has both")
	assert.Empty(t, found(t, "["+refund+"]", "tools: ["+refund+"]"), "two workers may serve one tool")

	const rest = " one label on an open issue, tell everyone who watches, and write an audit entry."
	assert.Empty(t, found(t, "- {name: add_label, description: 'Add"+rest+"'}\n- {name: remove_label, description: 'Remove"+rest+"'}"))
	assert.Empty(t, found(t, "- {name: label_v1, description: 'Add"+rest+"'}\n- {name: label_v2, description: 'Add"+rest+" Not label_v1.'}"))
}

func TestParameters(t *testing.T) {
	for properties, want := range map[string]string{
		"{q: {type: string}}":                                                  "undescribed_parameter refund q",
		"{q: true, gone: false}":                                               "undescribed_parameter refund q",
		"{q: {type: string, format: email}, r: {enum: [a, b]}}":                "",
		"{lines: {type: array, items: {properties: {sku: {type: string}}}}}":   "undescribed_parameter refund lines[].sku",
		"{q: {anyOf: [{$ref: '#/$defs/id'}, {type: 'null'}]}}":                 "",
		"{a: {$ref: '#/$defs/tree'}, b: {$ref: '#/$defs/tree'}}":               "undescribed_parameter refund a.leaf",
		"{dueDate: {type: STRING, nullable: true, description: When to pay.}}": "missing_format refund dueDate",
		"{due_date: {type: string, description: As YYYY-MM-DD.}}":              "",
		"{date: {type: string, format: date}}":                                 "",
		"{time: {type: integer, description: In seconds.}}":                    "",
	} {
		const defs = "{id: {description: An id.}, tree: {properties: {leaf: {type: string}, more: {$ref: '#/$defs/tree'}}}}"
		tool := strings.TrimSuffix(refund, "}") + ", parameters: {$defs: " + defs + ", properties: " + properties + "}}"
		assert.Equal(t, want, found(t, "["+tool+"]"), properties)
	}
	assert.Equal(t, "invalid_tool refund", found(t, "[{name: refund, description: Pay back an order., parameters: {type: string}}]"))
}

func TestPatterns(t *testing.T) {
	const orchestrator = `
models: {default: {api_key: "${CALLYARD_UNSET}"}}
playbooks: [{name: exchange, steps: []}]
agents:
  a: {tools: [refnud, "ref*", ask_user, exchange, "${CALLYARD_UNSET}"]}
policies:
  - {action: deny, tools: ["crm_*"]}
`
	findings := check(t, orchestrator, "tools: ["+refund+"]")
	require.Len(t, findings, 2)
	assert.Equal(t, `agent "a" has the pattern "refnud", which matches no tool`, findings[0].Problem)
	assert.Contains(t, findings[0].Mend, `Did you mean "refund"?`)
	assert.Equal(t, []int{5, 7}, []int{findings[0].Line, findings[1].Line})

	assert.Empty(t, found(t, orchestrator), "no tools were given")
	for _, source := range []string{"openapi: [{spec: crm.yaml}]", "mcp: [{command: [crm], failure_codes: []}]"} {
		assert.Empty(t, found(t, orchestrator, "tools: ["+refund+"]\n"+source))
	}
}

func TestTooManyTools(t *testing.T) {
	assert.Equal(t, "too_many_tools all", found(t, "["+refund+"]",
		"playbooks: [{name: p1}, {name: p2}, {name: p3}]\nagents: {all: {tools: ['*']}, some: {tools: ['p*', p1]}}"))
}

func TestPastedShapes(t *testing.T) {
	assert.Equal(t, "missing_description openai; undescribed_parameter anthropic q; missing_description gemini", found(t, `
tools:
  - {type: function, function: {name: openai}, http: {url: "${CALLYARD_UNSET}"}}
  - {name: anthropic, description: Search the manual., input_schema: {properties: {q: {type: string}}}}
  - function_declarations: [{name: gemini}]
  - {function: {name: described}, description: Count the pairs in stock.}
`))
}

func TestFilesOfAnotherKindAreRefused(t *testing.T) {
	for _, content := range []string{"", "hello", "null", "services: {}", "tools: 3", "[3]", "agents: {a: {tools: refund}}", "openapi: 3.0.0"} {
		_, err := read(t, content)
		assert.ErrorContains(t, err, "file.yaml", content)
	}
}

func TestAnEscalationNeedsSomebodyWithItsRole(t *testing.T) {
	const auth = "\nauth: {keys: [{name: dana, key: k, roles: [approver, finance, manager]}]}"
	assert.Equal(t, "no_approver", found(t, "policies: [{approval: {role: finance, escalate: {after: 4h, role: manger}}}]"+auth))
	assert.Empty(t, found(t, "policies: [{approval: {role: finance, escalate: {after: 4h, role: manager}}}]"+auth))
}

func TestSafeguardsAreHeldAgainstTheTools(t *testing.T) {
	const tools = "[{name: refund, description: Pay back an order., sensitive: [Amount], parameters: {properties: {amount: {description: Euros.}}}}]"
	const orchestrator = `
agents: {a: {tools: [refund, p], bind: {amuont: context.amount}}}
policies: [{tools: [refund], when: args.ammount > 5, approval: {role: finanse, quorum: "${CALLYARD_UNSET}"}}]
auth: {keys: [{name: dana, key: "${CALLYARD_UNSET}", roles: [approver, finance]}]}`
	assert.Equal(t, "unknown_argument a; no_approver; unknown_argument; unknown_call; unknown_argument refund",
		found(t, orchestrator, "{name: p, steps: [{id: s, call: refund}, {id: t, call: refund, undo: {call: mail}}]}", tools))
}

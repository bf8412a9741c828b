package console

import (
	"cmp"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// definitionKind is how the pages speak of one kind.
type definitionKind struct {
	Kind           definition.Kind
	Heading, About string
	firstDraft     string
}

var definitionKinds = []definitionKind{
	{definition.KindAgent, "Agents", "An agent is a model with its instructions, its tools and its limits.", `agents:
  helper:
    instructions: Help the customer with their order.
    tools: [ask_user]
`},
	{definition.KindPolicy, "Policy", "With no rules, reads run, and every other call waits for approval.", `# The first rule that matches a call decides it.
policies:
  - when: untrusted
    action: require_approval
    reason: The task has read a stranger's words.
`},
	{definition.KindPlaybook, "Playbooks", "A playbook is a procedure that an agent can pick, and Callyard runs step by step.", `name: confirm_address
description: Ask the user whether an address is still right.
input:
  type: object
  properties:
    address: {type: string}
  required: [address]
steps:
  - id: confirm
    ask:
      question: "Is {{ input.address }} still your address?"
      choices: ["Yes", "No"]
output:
  confirmed: "{{ steps.confirm == 'Yes' }}"
`},
	{definition.KindTotal, "Totals", "A total adds calls up across tasks, for rules to read.", `totals:
  calls_today:
    tools: ["*"]
    per: user
    window: 24h
`},
	{definition.KindTrigger, "Triggers", "A trigger starts tasks on a schedule, or from a webhook.", `triggers:
  morning:
    cron: 0 8 * * *
    agent: helper
    input: Go through yesterday's orders.
`},
}

// definitionKind is the one in the address. Those under /playbooks have none.
func (r *pageRequest) definitionKind() (definitionKind, error) {
	named := cmp.Or(definition.Kind(r.PathValue("kind")), definition.KindPlaybook)
	at := slices.IndexFunc(definitionKinds, func(k definitionKind) bool { return k.Kind == named })
	if at < 0 {
		return definitionKind{}, contracts.Errorf(contracts.NotFound, "a definition is an agent, a policy, a playbook, a total or a trigger")
	}
	return definitionKinds[at], nil
}

// kindToChange is definitionKind for a viewer who must be allowed to change those.
func (r *pageRequest) kindToChange() (definitionKind, error) {
	kind, err := r.definitionKind()
	return kind, cmp.Or(err, r.viewer.Needs(kind.right()))
}

func (k definitionKind) right() access.Right {
	if k.IsPlaybook() {
		return access.EditPlaybooks
	}
	return access.Configure
}

// IsPlaybook is for the templates too.
func (k definitionKind) IsPlaybook() bool { return k.Kind == definition.KindPlaybook }

// Judges reports whether a change can alter the verdicts on calls, so that its replay is seen first.
func (k definitionKind) Judges() bool {
	return k.Kind == definition.KindPolicy || k.Kind == definition.KindTotal
}

func (c *console) definitionRoutes() routes {
	all := routes{
		"GET /definitions": c.needs(access.ReadDefinitions, c.definitionList),
		"GET /playbooks":   c.needs(access.ReadDefinitions, c.definitionList),
	}
	for _, kind := range []string{"/definitions/{kind}", "/playbooks"} {
		all["GET "+kind+"/~new"] = c.needs(access.EditPlaybooks, c.newDefinitionPage)
		all["GET "+kind+"/{name}"] = c.needs(access.ReadDefinitions, c.definitionPage)
		all["POST "+kind] = c.needs(access.EditPlaybooks, c.edit)
		all["POST "+kind+"/{name}/restore"] = c.needs(access.EditPlaybooks, c.restore)
	}
	return all
}

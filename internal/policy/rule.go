package policy

import (
	"encoding/json"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/glob"
)

// Action is a rule's verdict.
type Action string

// The verdicts.
const (
	Allow           Action = "allow"
	RequireApproval Action = "require_approval"
	Deny            Action = "deny"
)

// Rule applies to the calls that match all its lists. A list that is left out matches every call.
type Rule struct {
	Tools  Patterns `json:"tools,omitempty" doc:"The tools that the rule is for, by name or pattern. Without it, all."`
	Agents Patterns `json:"agents,omitempty" doc:"The agents that the rule is for. Without it, all."`

	When     string    `json:"when,omitempty" doc:"A CEL condition over args, context, user, tenant, submitter, tool, agent, untrusted, origin, facts and totals."`
	Action   Action    `json:"action,omitempty" enum:"allow,require_approval,deny" doc:"The first rule that matches a call decides it."`
	Approval *Approval `json:"approval,omitempty" doc:"Who must approve, and by when."`
	Confirm  bool      `json:"confirm,omitempty" doc:"The task's user must confirm the call."`
	Reason   string    `json:"reason,omitempty" doc:"The model reads it if the call is denied, and the approver if they are asked."`
	Marks
}

// Marks add to what a worker says of its tool. Those of every rule that names the tool hold, whatever its place or condition.
type Marks struct {
	Effect    contracts.Effect `json:"effect,omitempty" enum:"read,idempotent,write" doc:"What a call does, whatever its worker says."`
	Summary   string           `json:"summary,omitempty" doc:"What an approver reads, with arguments as {name}."`
	Untrusted bool             `json:"untrusted,omitempty" doc:"The result may hold a stranger's words."`
	Sensitive []string         `json:"sensitive,omitempty" doc:"The arguments to mask in logs, spans and webhooks."`
	Editable  []string         `json:"editable,omitzero" doc:"The only arguments that whoever approves or confirms may change. An empty list allows no edit."`
	Grounded  []string         `json:"grounded,omitempty" doc:"The arguments whose values must stand in the user's words, the context or a trusted result."`

	Facts  map[string]Fact `json:"facts,omitempty" doc:"What is looked up or worked out before the call is judged, by the names under which when and summary read it."`
	Lock   string          `json:"lock,omitempty" doc:"A CEL expression. One call at a time holds its value, across tools and tasks."`
	Verify *Verify         `json:"verify,omitempty" doc:"A call to a read tool that settles an unknown outcome."`
	Undo   *Undo           `json:"undo,omitempty" doc:"The call that takes a call back."`
}

// Approval says who must approve, and by when.
type Approval struct {
	api.Deciders
	Expires configfile.Duration `json:"expires,omitempty"`
	// Background lets the conversation go on meanwhile.
	Background bool `json:"background,omitempty"`

	Escalate *Escalate           `json:"escalate,omitempty" doc:"After a time, another role may decide too, and is told."`
	Remind   configfile.Duration `json:"remind,omitempty" doc:"How long before the request expires a reminder goes out."`

	SlackChannel string `json:"slack_channel,omitempty" doc:"A name in slack.channels. The request appears there, with Approve and Reject."`
}

// Invocation is a tool, and a template for its arguments.
type Invocation struct {
	Call string          `json:"call"`
	Args json.RawMessage `json:"args,omitempty"`
}

// Fact is something that policy finds out before it judges a call. It has one of Call, Earlier and Value.
type Fact struct {
	Call    string          `json:"call,omitempty" doc:"The read tool whose result the fact is."`
	Args    json.RawMessage `json:"args,omitempty" doc:"Its arguments, as templates. They may read other facts."`
	ForEach string          `json:"for_each,omitempty" doc:"A CEL expression that gives a list. The tool is called for each item, and the fact is the list of results."`
	Earlier []string        `json:"earlier,omitempty" doc:"Names of tools. The fact lists the task's calls to them that have succeeded, as {tool, args, result}, oldest first."`
	Value   string          `json:"value,omitempty" doc:"A CEL expression whose value the fact is. It may read other facts."`

	Watch []string `json:"watch,omitempty" doc:"Members of the result. If one changes before the call starts, the votes on the call lapse."`
}

// Verify says how to look up what became of a call.
type Verify struct {
	Invocation
	Succeeded string              `json:"succeeded" doc:"A CEL condition over result: the call has had its effect."`
	Failed    string              `json:"failed,omitempty" doc:"A CEL condition over result: the call has had no effect. It is believed only once after has passed."`
	After     configfile.Duration `json:"after,omitempty" doc:"How long the effect may take to show. With failed, the default is 1m."`
}

// Undo is the call that takes another back.
type Undo struct {
	Invocation
	Editable []string `json:"editable,omitzero" doc:"The only arguments that whoever approves or confirms this call may change. An empty list allows no edit."`
}

// Decides reports whether the rule is more than marks.
func (r Rule) Decides() bool { return r.Action != "" || r.Approval != nil || r.Confirm }

func (r Rule) names(tool, agent string) bool {
	return r.namesTool(tool) && (len(r.Agents) == 0 || agent != "" && r.Agents.Match(agent))
}

func (r Rule) namesTool(tool string) bool { return len(r.Tools) == 0 || r.Tools.Match(tool) }

// Patterns are names, or globs such as crm_*.
type Patterns []string

// Match reports whether any pattern matches the name.
func (p Patterns) Match(name string) bool { return glob.Any(p, name) }

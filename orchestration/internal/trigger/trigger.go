// Package trigger holds the rules of schedules and webhooks: when one fires, whether a delivery is genuine, and what it leads to. It does no I/O.
package trigger

import (
	"cmp"
	"encoding/json"
	"fmt"

	"callyard.dev/callyard/internal/configfile"
)

// Max is how many triggers may be in force. Each schedule is a workflow in Temporal, which every replica looks after.
const Max = 500

// Trigger is an entry of triggers. It has one of Cron, Every and Webhook, and one of Agent, Call and Finishes.
type Trigger struct {
	Cron     string              `json:"cron,omitempty" doc:"Minute, hour, day of the month, month and day of the week."`
	Every    configfile.Duration `json:"every,omitempty" doc:"The time between ticks, such as 15m."`
	TimeZone string              `json:"time_zone,omitempty" doc:"That of cron, and of the task. The default is UTC."`
	Missed   string              `json:"missed,omitempty" enum:"once,all,skip" doc:"What comes of the ticks that fell into an outage. The default is once."`
	Overlap  string              `json:"overlap,omitempty" enum:"skip,allow" doc:"What a tick does while the last task has not ended. The default is skip."`

	Webhook *Webhook `json:"webhook,omitempty" doc:"The trigger fires on a signed delivery."`
	When    string   `json:"when,omitempty" doc:"CEL over body and headers."`
	ID      string   `json:"id,omitempty" doc:"CEL. A repeat of an id starts nothing. The default is the sender's id of the delivery."`
	Thread  string   `json:"thread,omitempty" doc:"CEL. The same value, user and context continue the same task."`

	Agent    string          `json:"agent,omitempty" doc:"The agent that gets the task."`
	Input    string          `json:"input,omitempty" doc:"The agent's message, as a template."`
	Call     string          `json:"call,omitempty" doc:"A tool or a playbook."`
	Args     json.RawMessage `json:"args,omitempty" doc:"The arguments of call, as a template."`
	Finishes *Finishes       `json:"finishes,omitempty" doc:"A delivery ends an accepted call."`

	Tenant    string          `json:"tenant,omitempty" doc:"A template. With finishes, only this tenant's calls are finished."`
	User      string          `json:"user,omitempty" doc:"A template."`
	Context   json.RawMessage `json:"context,omitempty" doc:"The task's context, as a template."`
	Untrusted *bool           `json:"untrusted,omitempty" doc:"The default is true for a webhook."`
	RateLimit RateLimit       `json:"rate_limit,omitzero" doc:"How many runs it may start in a period."`
}

// Webhook says how a delivery is verified.
type Webhook struct {
	Verify string `json:"verify" enum:"standard,github,stripe,shopify,slack" doc:"Whose way of signing is checked."`
	// Secret is only a reference once the trigger is stored, since definitions are shown and compared.
	Secret string `json:"secret" doc:"What the sender signs with. Once it is stored, a reference stands in its place."`
}

// StoredSecret begins such a reference.
const StoredSecret = "stored:"

// Finishes has a delivery end an accepted call.
type Finishes struct {
	Tool      string `json:"tool"`
	Key       string `json:"key" doc:"CEL. It is held against the callback.key of the tool."`
	Succeeded string `json:"succeeded" doc:"CEL."`
	Failed    string `json:"failed,omitempty" doc:"CEL. A delivery that meets neither is ignored."`
	Result    string `json:"result,omitempty" doc:"CEL. The default is body."`
	Error     string `json:"error,omitempty" doc:"CEL. The default is body."`
}

// RateLimit allows so many runs at once, and as many again in each period.
type RateLimit struct {
	Runs *int                `json:"runs,omitempty" doc:"The default is 600."`
	Per  configfile.Duration `json:"per,omitempty" doc:"The default is 1m."`
}

// What a schedule does about missed and overlapping ticks, besides the defaults.
const (
	missedAll    = "all"
	missedSkip   = "skip"
	overlapAllow = "allow"
)

// Submitter is a trigger's name in its tasks and in the audit trail.
func Submitter(name string) string { return "trigger:" + name }

// IsSchedule is false for a webhook.
func (t Trigger) IsSchedule() bool { return t.Webhook == nil }

// IsUntrusted reports whether the trigger's tasks begin with a stranger's words.
func (t Trigger) IsUntrusted() bool { return *cmp.Or(t.Untrusted, new(!t.IsSchedule())) }

// Describe says in a few words when the trigger fires, and what it does then.
func (t Trigger) Describe() (on, does string) {
	switch {
	case t.Webhook != nil:
		on = t.Webhook.Verify + " webhook"
	case t.Cron != "":
		on = fmt.Sprintf("cron %s in %s", t.Cron, cmp.Or(t.TimeZone, "UTC"))
	default:
		on = fmt.Sprint("every ", t.every())
	}
	switch {
	case t.Finishes != nil:
		return on, "finishes " + t.Finishes.Tool
	case t.Agent != "":
		return on, "asks " + t.Agent
	}
	return on, "calls " + t.Call
}

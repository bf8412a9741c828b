package api

import "time"

// Judgement is what policy has said of a call.
type Judgement struct {
	Action        string           `json:"action" enum:"allow,require_approval,deny"`
	Rule          string           `json:"rule,omitempty" example:"policies[2]" doc:"The rule that has decided. It is absent if none has matched."`
	PolicyVersion int              `json:"policy_version,omitempty" doc:"The version of the policies."`
	Reason        string           `json:"reason,omitempty" doc:"The rule's reason."`
	Totals        map[string]Value `json:"totals,omitempty" doc:"Each total as a number, with the call included."`
}

// CallJudged says that policy has judged a call later than at its proposal: once its facts were known, or again before it started.
type CallJudged struct {
	Tool string `json:"tool"`
	Judgement
	Facts map[string]string `json:"facts,omitempty" doc:"For each fact, the call that has looked it up."`

	Origins []ArgumentOrigin `json:"origins,omitempty" doc:"Where the arguments came from, if only a new policy asks."`
}

// CallHeld says that a call waits for a pause to end, for a lock, or for a total to be counted.
type CallHeld struct {
	Tool  string   `json:"tool"`
	Kind  WaitKind `json:"kind" enum:"pause,lock,total"`
	Pause string   `json:"pause,omitempty"`
	// Lock is the value, and Holder the call that has it.
	Lock   string `json:"lock,omitempty"`
	Holder string `json:"holder,omitempty" doc:"The call that holds the lock."`
	Total  string `json:"total,omitempty"`
}

// CallVerified says that a look-up has settled an unknown outcome.
type CallVerified struct {
	Tool    string `json:"tool"`
	Outcome string `json:"outcome" enum:"succeeded,failed"`
	LookUp  string `json:"look_up" doc:"The call that has looked it up."`
}

func (*CallJudged) EventType() string   { return "call.judged" }
func (*CallHeld) EventType() string     { return "call.held" }
func (*CallVerified) EventType() string { return "call.verified" }

// FactChange is a watched member of a fact that is no longer what the voters saw.
type FactChange struct {
	Fact   string `json:"fact"`
	Member string `json:"member"`
	Was    Value  `json:"was"`
	Is     Value  `json:"is"`
}

// Total is what a total stands at, for one key.
type Total struct {
	Name      string `json:"name"`
	Key       string `json:"key" doc:"It is empty for a total without per."`
	Tenant    string `json:"tenant,omitempty" doc:"Each tenant has its own sums."`
	Forgotten bool   `json:"forgotten,omitempty" doc:"The key is no longer known, since its tasks have been erased or deleted. It still counts."`
	Value     Value  `json:"value" doc:"An exact number."`
	Counting  bool   `json:"counting,omitempty" doc:"The calls on record are still being added."`
}

// NewPause holds the calls that match both lists. A list that is left out matches every call, and an empty one is refused.
type NewPause struct {
	Tools  []string `json:"tools,omitzero" maxItems:"1000" doc:"Names and globs."`
	Agents []string `json:"agents,omitzero" maxItems:"1000" doc:"Names and globs. A call with no model has no agent."`
	Tenant string   `json:"tenant,omitempty" minLength:"1" maxLength:"256" doc:"Only this tenant's calls. The default is the caller's. With none, every tenant's are held."`
	Reason string   `json:"reason" minLength:"1" maxLength:"1000"`
}

// Pause is an operator's order that matching calls do not start.
type Pause struct {
	ID string `json:"id"`
	NewPause
	Imposed   bool      `json:"imposed,omitempty" doc:"Someone with no tenant has paused this tenant, which cannot end the pause itself."`
	By        string    `json:"by"`
	CreatedAt time.Time `json:"created_at"`
}

package api

import (
	"encoding/json"
	"time"

	"callyard.dev/callyard/contracts"
)

// RecordedCall is a call as policy saw it, and what became of it.
type RecordedCall struct {
	ID         string    `json:"id"`
	Task       string    `json:"task"`
	Tool       string    `json:"tool"`
	ProposedAt time.Time `json:"proposed_at"`

	Effect    contracts.Effect `json:"effect" enum:"read,idempotent,write"`
	Playbook  bool             `json:"playbook,omitempty" doc:"The tool is a playbook."`
	Agent     string           `json:"agent,omitempty"`
	User      string           `json:"user,omitempty"`
	Tenant    string           `json:"tenant,omitempty"`
	Submitter string           `json:"submitter"`
	Context   json.RawMessage  `json:"context,omitempty"`
	Untrusted bool             `json:"untrusted,omitempty" doc:"The task had read the result of an untrusted tool."`

	Arguments       json.RawMessage         `json:"arguments" doc:"As they were proposed."`
	EditedArguments json.RawMessage         `json:"edited_arguments,omitempty" doc:"What a person has made of them."`
	Decimals        []string                `json:"decimals,omitempty" doc:"The texts among the arguments that the tool's schema also takes as numbers."`
	Origins         []ArgumentOrigin        `json:"origins,omitempty" doc:"Where the proposed arguments came from, if a rule asked at the time or the query does."`
	Facts           map[string]RecordedFact `json:"facts,omitempty"`

	Judgement *Judgement `json:"judgement,omitempty" doc:"The last one on the proposed arguments. It is absent if the call has not come that far."`
	Confirm   bool       `json:"confirm,omitempty" doc:"The user had to confirm it."`
	Deciders
	Repeats  bool          `json:"repeats,omitempty" doc:"It may have repeated an effect, so it needed approval whatever the rules said."`
	Decision RequestStatus `json:"decision,omitempty" doc:"How its approval has ended: edited if anyone changed the arguments, and otherwise as its last request."`

	Ran        bool      `json:"ran,omitempty" doc:"An attempt has started."`
	NoEffectAt time.Time `json:"no_effect_at,omitzero" doc:"When it ended, if it has had no effect."`
}

// RecordedFact is a look-up that policy has made, and its result.
type RecordedFact struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty" doc:"They are absent if the call was edited afterwards."`
	Result    Value           `json:"result"`
}

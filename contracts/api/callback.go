package api

import (
	"time"

	"callyard.dev/callyard/contracts"
)

// CallbackReport is what is posted to the URL of an accepted call. It has exactly one member.
type CallbackReport struct {
	Result   Value  `json:"result,omitempty" doc:"The call has succeeded. Any JSON value."`
	Error    Value  `json:"error,omitempty" doc:"The call has failed, and has had no effect. A text, or an object with a message."`
	Progress string `json:"progress,omitempty" doc:"How far it has come. The call goes on waiting."`
}

// CallbackTaken answers a [CallbackReport].
type CallbackTaken struct {
	Repeated bool `json:"repeated,omitempty" doc:"The call had this outcome already."`
}

// CallAccepted says that a tool has taken a call on, and that its outcome will come later.
type CallAccepted struct {
	Tool      string    `json:"tool"`
	Response  Value     `json:"response,omitempty" doc:"The tool's first response, cut at 32 KiB. The model does not see it."`
	ExpiresAt time.Time `json:"expires_at"`
}

// CallProgress is a tool's word of how far a call has come. The model does not see it.
type CallProgress struct {
	Tool string `json:"tool"`
	Text string `json:"text"`
}

// CallReported says how the outcome of an accepted call has arrived.
type CallReported struct {
	Tool        string            `json:"tool"`
	Via         string            `json:"via" example:"trigger:payments" doc:"url, poll or trigger:NAME, or worker for a contradiction."`
	Outcome     contracts.Outcome `json:"outcome" enum:"succeeded,failed"`
	Contradicts bool              `json:"contradicts,omitempty" doc:"The call had another outcome already, which stands."`
	Said        string            `json:"said,omitempty" doc:"The start of the result or the error, if the report has not ended the call."`
}

func (*CallAccepted) EventType() string { return "call.accepted" }
func (*CallProgress) EventType() string { return "call.progress" }
func (*CallReported) EventType() string { return "call.reported" }

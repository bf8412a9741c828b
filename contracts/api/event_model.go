package api

import (
	"time"

	"callyard.dev/callyard/contracts"
)

// ModelRequest names all that a prompt was made from, without copying it.
type ModelRequest struct {
	Round        int            `json:"round"`
	Model        ModelSettings  `json:"model"`
	AgentVersion int            `json:"agent_version"`
	Tools        map[string]int `json:"tools" doc:"The version of each tool on offer."`
	Playbooks    map[string]int `json:"playbooks,omitempty" doc:"The version of each playbook on offer."`
	Agents       map[string]int `json:"agents,omitempty" doc:"The version of each agent on offer."`
	InlineTools  map[string]int `json:"inline_tools,omitempty" doc:"The version of each of an evaluation's own tools on offer."`
	ClientTools  map[string]int `json:"client_tools,omitempty" doc:"The version of each of the client's own tools on offer."`
	Step         string         `json:"step,omitempty" doc:"Set if a playbook asks the model, or an agent has been called by another. agent_version is then that of this step."`
	Now          string         `json:"now,omitempty" doc:"What the model is told of the date."`
	ToolChoice   ToolChoice     `json:"tool_choice,omitzero"`
	From         int64          `json:"from,omitempty" doc:"The first event that the prompt covers, once earlier ones have been left out."`
	Through      int64          `json:"through" doc:"The last event that the prompt covers."`
	Keep         []int64        `json:"keep,omitempty" doc:"The messages that stay when the transcript is shortened."`
	Limit        int            `json:"limit,omitempty" doc:"The bytes of transcript that are sent, once the model has refused more."`
	Bare         bool           `json:"bare,omitempty" doc:"It is that of a bare evaluation, so Callyard adds nothing to the prompt and mends nothing in the reply."`
}

// ModelSettings is the part of a model's configuration that shapes a prompt. It holds no secret.
type ModelSettings struct {
	Name          string           `json:"name" doc:"The model's name in the configuration."`
	Provider      string           `json:"provider"`
	Model         string           `json:"model"`
	Origin        string           `json:"origin,omitempty" doc:"Identifies the endpoint and the model. Opaque fields go back to their origin only."`
	API           string           `json:"api,omitempty"`
	Stream        bool             `json:"stream,omitempty"`
	Strict        bool             `json:"strict,omitempty"`
	CheckCalls    bool             `json:"check_calls,omitempty"`
	Temperature   *float64         `json:"temperature,omitempty"`
	MaxTokens     int              `json:"max_tokens,omitempty"`
	ContextWindow int              `json:"context_window,omitempty"`
	Extra         map[string]Value `json:"extra,omitempty"`
	Inputs        []string         `json:"inputs,omitempty" doc:"The kinds of file that the model takes: image, pdf."`
	Price         *Price           `json:"price,omitempty"`
	Revision      int              `json:"revision,omitempty" doc:"Which revision of Callyard's rules for providers wrote the request, and so rebuilds it."`
}

// ModelReply is the model's turn. It is recorded before any of its calls is published.
type ModelReply struct {
	Round        int         `json:"round,omitempty"`
	Through      int64       `json:"through,omitempty" doc:"The last event that the model had seen."`
	Text         string      `json:"text,omitempty"`
	Calls        []ModelCall `json:"calls,omitempty"`
	FinishReason string      `json:"finish_reason,omitempty"`
	Usage        Usage       `json:"usage,omitzero"`
	Origin       string      `json:"origin,omitempty"`
	Opaque       Value       `json:"opaque,omitempty" doc:"The provider's own fields, such as reasoning."`
	Check        *ReplyCheck `json:"check,omitempty" doc:"Set if check_calls has asked the model again."`
}

// ModelCall is a call as the model wrote it, before any check.
type ModelCall struct {
	ID         string `json:"id" doc:"The id that Callyard minted."`
	ProviderID string `json:"provider_id,omitempty"`
	Tool       string `json:"tool"`
	Arguments  string `json:"arguments"`
	Opaque     Value  `json:"opaque,omitempty" doc:"The provider's own fields, such as a thought signature."`
}

// ModelError is a request that brought no reply.
type ModelError struct {
	Round   int             `json:"round"`
	Error   contracts.Error `json:"error"`
	RetryAt time.Time       `json:"retry_at,omitzero"`
	Usage   Usage           `json:"usage,omitzero" doc:"What a reply has used that was of no use, such as a refusal."`
}

// Correction tells the model why its reply was not accepted.
type Correction struct {
	Error contracts.Error `json:"error"`
}

// TextDelta is text as the model generates it. It is sent on live streams only, has no seq, and is not stored.
type TextDelta struct {
	Request int64  `json:"request" doc:"The seq of the model.request."`
	Offset  int    `json:"offset" doc:"The bytes of the reply's text that come before this. A new connection starts again at 0."`
	Text    string `json:"text"`
}

// TextWithdrawn says that any text that was streamed for a request is no part of the conversation.
type TextWithdrawn struct {
	Request int64 `json:"request" doc:"The seq of the model.request."`
}

func (*ModelRequest) EventType() string  { return "model.request" }
func (*ModelReply) EventType() string    { return "model.reply" }
func (*ModelError) EventType() string    { return "model.error" }
func (*Correction) EventType() string    { return "correction" }
func (*TextDelta) EventType() string     { return "text.delta" }
func (*TextWithdrawn) EventType() string { return "text.withdrawn" }

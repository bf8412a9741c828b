package contracts

import "encoding/json"

// Callback says that a tool may accept a call, and that the outcome then comes later.
type Callback struct {
	Expires    Millis `json:"expires_ms,omitempty" doc:"How long an accepted call waits for its outcome."`
	Background bool   `json:"background,omitempty" doc:"The conversation goes on meanwhile."`
	Key        string `json:"key,omitempty" doc:"CEL over response and args: what a webhook trigger knows the call by."`
	Poll       *Poll  `json:"poll,omitempty"`
}

// Poll has a read tool asked for the outcome, until its result meets a condition.
type Poll struct {
	Call      string          `json:"call"`
	Args      json.RawMessage `json:"args,omitempty" doc:"Templates over response, args and call."`
	Every     Millis          `json:"every_ms,omitempty"`
	Succeeded string          `json:"succeeded" doc:"CEL over result and args."`
	Failed    string          `json:"failed,omitempty" doc:"CEL over result and args."`
}

package api

// ReplyCheck tells how a reply's calls were checked against the user's message. The reply's usage includes these requests.
type ReplyCheck struct {
	First    []ModelCall    `json:"first" doc:"The calls as the model first wrote them."`
	Requests []CheckRequest `json:"requests"`
	Changed  bool           `json:"changed,omitempty" doc:"The reply differs from the first calls."`
}

// CheckRequest is one more request to the model, and what it brought.
type CheckRequest struct {
	Kind     string      `json:"kind" doc:"plain, listed or argument."`
	Tool     string      `json:"tool,omitempty"`
	Argument string      `json:"argument,omitempty"`
	Text     string      `json:"text,omitempty"`
	Calls    []ModelCall `json:"calls,omitempty"`
	Error    string      `json:"error,omitempty"`
}

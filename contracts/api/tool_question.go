package api

import "encoding/json"

// ToolQuestion marks a question that a running tool has asked, and says what it wants. All of it is that tool's text.
type ToolQuestion struct {
	Form json.RawMessage `json:"form,omitempty" doc:"The JSON Schema of the answer, a flat object. Without it, the answer is yes or no."`
	URL  string          `json:"url,omitempty" doc:"A page that the tool asks the user to open. Show its host, and never fetch it."`
}

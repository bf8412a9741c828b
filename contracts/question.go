package contracts

import "encoding/json"

// Question is what a tool asks of its task's user: to fill in a form, or to open a page.
type Question struct {
	Message string `json:"message"`
	// Form is the JSON Schema of a flat object. With neither it nor URL, the user only agrees or declines.
	Form json.RawMessage `json:"form,omitempty"`
	URL  string          `json:"url,omitempty"`
	// Expires, if set, is how long the user has.
	Expires Millis `json:"expires_ms,omitempty"`

	// Number, in a [Renew], counts the attempt's questions from 1. Withdrawn says that the tool waits for this one no more.
	Number    int  `json:"number,omitempty"`
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// Answer is what became of a [Question].
type Answer struct {
	Action AnswerAction `json:"action"`
	// Content is the form as it was filled in. It has passed the form's schema.
	Content json.RawMessage `json:"content,omitempty"`
}

// AnswerAction says whether there is an answer.
type AnswerAction string

// AnswerDecline is the user's own no. AnswerCancel means that the question has expired, or that nobody could be asked.
const (
	AnswerAccept  AnswerAction = "accept"
	AnswerDecline AnswerAction = "decline"
	AnswerCancel  AnswerAction = "cancel"
)

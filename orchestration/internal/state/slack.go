package state

// SlackMessage is what is known of a request's message in Slack.
type SlackMessage struct {
	// Channel and TS are Slack's ids. They are empty until it has been posted.
	Channel string `json:"channel,omitempty"`
	TS      string `json:"ts,omitempty"`
	// Shown is a digest of what it shows, if that is certain.
	Shown string `json:"shown,omitempty"`
	// Problem says why it is missing or out of date.
	Problem string `json:"problem,omitempty"`
}

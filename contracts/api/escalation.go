package api

import "time"

// Escalation says who else may decide an approval that has waited long, and from when.
type Escalation struct {
	Role    string    `json:"role" doc:"Whoever has this role may then decide as if they had the request's own."`
	At      time.Time `json:"at"`
	Reached bool      `json:"reached,omitempty" doc:"The request has been escalated."`
}

// RequestEscalated says that another role may decide a request too.
type RequestEscalated struct {
	Request string `json:"request"`
	Tool    string `json:"tool,omitempty"`
	Role    string `json:"role"`
}

// RequestExpiring is the reminder that a request is still open, and will soon expire.
type RequestExpiring struct {
	Request   string    `json:"request"`
	Tool      string    `json:"tool,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

func (*RequestEscalated) EventType() string { return "request.escalated" }
func (*RequestExpiring) EventType() string  { return "request.expiring" }

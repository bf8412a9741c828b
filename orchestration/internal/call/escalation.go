package call

import "time"

// Escalation is the part of a [Consent] that lets another role approve after a time.
type Escalation struct {
	Role  string        `json:"role"`
	After time.Duration `json:"after"`
	// Reached says that the time has passed, so that the call's votes may be that role's.
	Reached bool `json:"reached,omitempty"`
}

// escalatedUnder reports whether the call has been escalated, and would have been under the other demand too.
func (c Consent) escalatedUnder(other Consent) bool {
	return c.Escalation.Reached && other.Role == c.Role && other.Escalation.Role == c.Escalation.Role && other.Escalation.After <= c.Escalation.After
}

// Replacing keeps an escalation across an edit or a lapse of votes, or the role that has stepped in could never finish.
func (c Consent) Replacing(earlier Consent) Consent {
	c.Escalation.Reached = earlier.escalatedUnder(c)
	return c
}

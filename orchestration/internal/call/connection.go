package call

import (
	"fmt"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// maxTokenRefusals ends a call whose service takes no token, however new.
const maxTokenRefusals = 3

// Connect is the verdict that the user must first connect an account.
type Connect struct {
	Name    string
	Expires time.Duration
}

func (m *machine) awaitConnection(wanted Connect) {
	if m.State == Connection && m.Unconnected == wanted.Name {
		return
	}
	m.release()
	m.enter(Connection, wanted.Expires)
	m.Unconnected = wanted.Name
	m.do(Ask{Kind: api.KindConnection, Summary: fmt.Sprintf("Connect your %s account.", wanted.Name)})
}

// Connected says that the user's token has been stored.
type Connected struct{}

func (Connected) apply(m *machine) error {
	if m.State == Connection && !m.expired() {
		m.closeAs = api.Connected
		m.review()
	}
	return nil
}

func (in Decide) connection(m *machine) error {
	if in.Decision != api.Reject {
		return contracts.Errorf(contracts.Invalid, "this request takes only reject; it closes by itself once the user has connected the account")
	}
	m.closeAs = api.Rejected
	m.giveUp(in.because(contracts.Rejected, fmt.Sprintf(
		"The user did not connect their %s account, so the call did not run. Do not try it again unless they ask.", m.Unconnected)))
	return nil
}

func (m *machine) expireConnection() {
	m.closeAs = api.Expired
	m.giveUp(contracts.Errorf(contracts.Expired,
		"The user did not connect their %s account within %s, so the call did not run.", m.Unconnected, m.Due.Sub(m.Since)))
}

// NoToken ends a queued call whose user's token is stored, and cannot be had.
type NoToken struct{ Why string }

func (in NoToken) apply(m *machine) error {
	if m.State == Queued {
		m.giveUp(contracts.Errorf(contracts.Unavailable,
			"Attempt %d was not run, because the user's token for %s is not available: %s.", m.NextAttempt(), m.Connection, in.Why))
	}
	return nil
}

// retryWithNewToken follows an attempt whose token the service did not take. That uses up none of the tool's attempts.
func (m *machine) retryWithNewToken(cause *contracts.Error) {
	m.Attempts[len(m.Attempts)-1].TokenRefused = true
	if m.tokenRefusals() < maxTokenRefusals {
		m.review()
		return
	}
	m.giveUp(contracts.Errorf(contracts.ToolError,
		"The service has refused the user's token for %s %d times, so the call had no effect. %s", m.Connection, maxTokenRefusals, cause.Message))
}

func (c Call) tokenRefusals() (count int) {
	for _, attempt := range c.Attempts[c.UncountedAttempts:] {
		if attempt.TokenRefused {
			count++
		}
	}
	return count
}

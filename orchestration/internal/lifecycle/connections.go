package lifecycle

import (
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/link"
	"callyard.dev/callyard/orchestration/internal/need"
)

// The rules never see a token. They only ask whether the user has one.

func (v view) Connection(name string) (definition.Connection, bool) {
	connection, known := v.c.env.Connections[name]
	return connection, known
}

func (v view) HasToken(connection string) bool {
	has, _ := need.GetOrGuess(&v.c.asker, need.Token{Tenant: v.c.task.Tenant, User: v.c.task.User, Connection: connection}, true) // never refused
	return has
}

// withConnection says on a request which account is wanted, and where to connect it.
func (c *change) withConnection(request api.Request, name string) api.Request {
	request.Connection, request.RemindAt = name, time.Time{}
	if c.env.Connections[name].HasLink {
		request.Link = link.Base(c.env.PublicURL).Connect(request.ID)
	}
	return request
}

func (c *change) goOnIfConnected(subject call.Call) (err error) {
	if (view{c}).HasToken(subject.Unconnected) {
		_, err = c.step(subject, call.Connected{})
	}
	return err
}

// declineAlike spares the user a no for each of the task's calls that wait for the same account.
func (c *change) declineAlike(connection string, decision api.Decision) error {
	for _, open := range c.openCalls() {
		subject, err := c.call(open.ID)
		if err == nil && subject.State == call.Connection && subject.Unconnected == connection && !c.hasPassed(subject.Due) {
			_, err = c.step(subject, call.Decide(decision))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// userWouldNotConnect reports whether a look-up has ended for that reason. Another one would only ask them again.
func userWouldNotConnect(lookUp call.Call, cause *contracts.Error) bool {
	return lookUp.Unconnected != "" && (cause.Code == contracts.Rejected || cause.Code == contracts.Expired)
}

// StartWithToken is [Start] for a call whose tool names a connection. Whoever gives it has the user's token at hand.
type StartWithToken struct {
	Start
	// TokenVersion names that token, so that a refusal of it is not held against a newer one.
	TokenVersion string
}

func (in StartWithToken) apply(c *change) error {
	if err := in.Start.apply(c); err != nil || c.out.Started.Action != contracts.Run {
		return err
	}
	subject, err := c.call(in.Call)
	if err == nil {
		subject.Attempts = slices.Clone(subject.Attempts)
		subject.Attempts[in.Attempt-1].TokenVersion = in.TokenVersion
		c.saveCall(subject)
	}
	return err
}

// NoToken ends a queued call whose user's token is stored, and cannot be had.
type NoToken struct{ Call, Why string }

func (in NoToken) apply(c *change) error { return c.stepByID(in.Call, call.NoToken{Why: in.Why}) }

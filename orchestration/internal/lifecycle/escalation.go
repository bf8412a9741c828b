package lifecycle

import (
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/state"
)

// withTimers gives a new request its escalation and its reminder. An evaluation's submitter needs neither.
func withTimers(request api.Request, consent call.Consent) api.Request {
	if request.Played {
		return request
	}
	if escalation := consent.Escalation; escalation.Role != "" && request.Kind == api.KindApproval {
		request.Escalation = api.Escalation{Role: escalation.Role, At: request.CreatedAt, Reached: escalation.Reached}
		if !escalation.Reached {
			request.Escalation.At = request.CreatedAt.Add(escalation.After)
		}
	}
	if consent.Remind > 0 && !request.ExpiresAt.IsZero() {
		request.RemindAt = request.ExpiresAt.Add(-consent.Remind)
	}
	return request
}

// nextTimerOf is when an open request is next escalated or reminded of, if ever.
func nextTimerOf(request api.Request) time.Time {
	if request.Escalation.Reached {
		return request.RemindAt
	}
	return state.Earlier(request.RemindAt, request.Escalation.At)
}

// hasRoleFor reports whether a principal has the role that a request needs, or the one that it has been escalated to.
func hasRoleFor(by access.Principal, request api.Request) bool {
	return request.Role == "" || by.Has(request.Role) || request.Escalation.Reached && by.Has(request.Escalation.Role)
}

// tickRequests comes after the calls' own timers, so that nobody is told of a request that has expired meanwhile.
func (c *change) tickRequests() error {
	for _, tracked := range c.requests {
		request := tracked.Request
		if request.Status != api.Open || !c.hasPassed(nextTimerOf(request)) {
			continue
		}
		subject, err := c.call(request.Call)
		if err != nil {
			return err
		}
		if !request.Escalation.Reached && c.hasPassed(request.Escalation.At) {
			request.Escalation.Reached, subject.Consent.Escalation.Reached = true, true
			c.saveCall(subject)
			c.announceEscalation(&subject, request)
		}
		if c.hasPassed(request.RemindAt) {
			request.RemindAt = time.Time{}
			c.announce(&subject, &api.RequestExpiring{Request: request.ID, Tool: request.Tool, ExpiresAt: request.ExpiresAt})
		}
		c.saveRequest(request)
	}
	return nil
}

func (c *change) announceEscalation(subject *call.Call, request api.Request) {
	c.announce(subject, &api.RequestEscalated{Request: request.ID, Tool: request.Tool, Role: request.Escalation.Role})
}

// announce records news of a call's request. It tells people too, unless the request closes within this change.
func (c *change) announce(subject *call.Call, news api.EventData) {
	c.recordAbout(subject, news)
	id := subject.Request
	c.afterwards(func() error {
		request, err := c.request(id)
		if request.Status == api.Open {
			c.sendWebhooks(news, delivery.Webhook{Request: id})
		}
		return err
	})
}

package lifecycle

import (
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
)

// slackChannelOf names where a new request appears. Only an approval does, and only one of a real task.
func (c *change) slackChannelOf(kind api.RequestKind, consent call.Consent) string {
	if kind != api.KindApproval || !c.task.IsReal() {
		return ""
	}
	return consent.SlackChannel
}

// refreshInSlack has a request's message brought up to date after the commit.
func (c *change) refreshInSlack(request api.Request) {
	if request.SlackChannel != "" {
		c.deliver(delivery.ToSlack(request.ID, c.env.Now))
	}
}

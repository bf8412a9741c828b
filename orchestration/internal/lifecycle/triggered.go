package lifecycle

import "callyard.dev/callyard/contracts/api"

// Triggered is a [Submit], a [Message] or a [Call] that a trigger gives.
type Triggered struct {
	Input
	Fired     api.TriggerFired
	Untrusted bool
}

func (in Triggered) apply(c *change) error {
	c.task.Untrusted, in.Fired.Trusted = c.task.Untrusted || in.Untrusted, !in.Untrusted
	// A conversation's first event must be its message, and a call may end its task at once.
	if _, isCall := in.Input.(Call); isCall {
		c.record(&in.Fired)
		return in.Input.apply(c)
	}
	apply := in.Input.apply
	if message, isMessage := in.Input.(Message); isMessage {
		apply = func(c *change) error { return message.deliver(c, false) }
	}
	c.past.firing = &in.Fired
	err := apply(c)
	c.past.firing = nil
	c.record(&in.Fired)
	return err
}

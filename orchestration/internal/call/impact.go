package call

import "callyard.dev/callyard/contracts"

// Impact is what is known of whether a call has had its effect. The values are stored.
type Impact string

// A call that has yet to start has NoImpact too.
const (
	NoImpact  Impact = ""
	MayHave   Impact = "unknown"
	HasImpact Impact = "succeeded"
)

// Impact believes a worker over a person who has settled the call as failed, and waits for one that still holds it.
func (c Call) Impact() Impact {
	switch {
	case len(c.Attempts) == 0:
		return NoImpact
	case c.Succeeded || anyEndedAs(contracts.Succeeded, c.Attempts):
		return HasImpact
	case c.State != Ended || !c.Lease.IsZero():
		return MayHave
	}
	return NoImpact
}

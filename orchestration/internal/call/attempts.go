package call

import "callyard.dev/callyard/contracts"

// Attempt is one start of a call.
type Attempt struct {
	Token string `json:"token"`
	// Outcome is empty while the attempt runs.
	Outcome contracts.Outcome `json:"outcome,omitempty"`
	// Finished says that the worker has reported; an attempt can be given up before that.
	Finished bool `json:"finished,omitempty"`
	// TokenVersion names the user's token that it was given. TokenRefused says that the service did not take that.
	TokenVersion string `json:"token_version,omitempty"`
	TokenRefused bool   `json:"token_refused,omitempty"`
}

// NextAttempt is the number of the attempt that is queued, or would be.
func (c Call) NextAttempt() int { return len(c.Attempts) + 1 }

// RanOrMayRun is false only for a call that has ended without ever starting.
func (c Call) RanOrMayRun() bool { return len(c.Attempts) > 0 || c.State != Ended }

// WaitsForWorker reports whether the call is on offer to its tool's workers.
func (c Call) WaitsForWorker() bool { return c.State == Queued && !c.IsForClient() }

// Awaits reports whether the claim is for the attempt that waits for a worker.
func (c Call) Awaits(claim contracts.Claim) bool {
	return c.WaitsForWorker() && claim.Attempt == c.NextAttempt()
}

// Grants reports whether the claim's holder has leave to begin.
func (c Call) Grants(claim contracts.Claim) bool { return c.State == Running && c.isLatest(claim) }

// Wants reports whether a handler that has begun should go on. One that was
// only given up for lost should: its result may yet settle the call. So should one that its callback has overtaken.
func (c Call) Wants(claim contracts.Claim) bool {
	return c.isLatest(claim) && (c.State != Ended || c.Later.EndedVia != "") && !c.Cancelled
}

// Unfinished reports whether the claim was granted, and its holder has yet to report.
func (c Call) Unfinished(claim contracts.Claim) bool {
	return c.knows(claim) && !c.Attempts[claim.Attempt-1].Finished
}

func (c Call) knows(claim contracts.Claim) bool {
	return claim.Attempt >= 1 && claim.Attempt <= len(c.Attempts) && c.Attempts[claim.Attempt-1].Token == claim.Token
}

func (c Call) isLatest(claim contracts.Claim) bool {
	return c.knows(claim) && claim.Attempt == len(c.Attempts)
}

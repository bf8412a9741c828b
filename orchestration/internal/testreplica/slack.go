package testreplica

import "time"

// refreshInSlack is a test double for the relay, which tries again without its back-off.
func (r *Replica) refreshInSlack(request string) {
	for r.slack.Refresh(r.Ctx, request) != nil {
		select {
		case <-r.Ctx.Done():
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
}

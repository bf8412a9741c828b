package fairness

import (
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/state"
)

const (
	// offersAtOnce go straight to NATS while their tenant has no backlog. That is enough for most rounds.
	offersAtOnce = 4
	// offersOfABacklog are all that another tenant's call finds ahead of it while the workers are busy.
	// Two, so that a worker need not wait while the first is replaced.
	offersOfABacklog = 2
)

func (l Limits) window(tenant string, offers int) state.OfferWindow {
	window := state.OfferWindow{Offers: offers}
	if most := l.of(tenant).RunningCalls; most != nil {
		window.Calls = *most
	}
	return window
}

// offersFor is how many of a backlog's calls should be on offer, given how many have started since it
// was last looked at, and how many of the tool's offers no worker has pulled.
//
// While workers take all that they get, each start makes room for two more, so the offers double until they fill the workers.
// Once offers wait, a start makes room for none, until the fewest are left.
func offersFor(load state.QueueLoad, starts, unpulled int) int {
	return max(offersOfABacklog, load.Offered+2*starts-unpulled)
}

// madeRoom reports whether a step of a call lets another of its queue be offered.
//
// A call that ends in the queue is left to the sweep. Its offer is still in NATS, and a mass cancel
// would otherwise have every call offered just before it is cancelled.
func madeRoom(step lifecycle.Transition, limitsRunning bool) bool {
	return step.Before.WaitsForWorker() && step.After.State != call.Ended || limitsRunning && step.Before.State == call.Running
}

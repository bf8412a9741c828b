package state

// Queue is one tenant's calls that wait for one tool's workers. The tasks that have no tenant share a queue.
type Queue struct{ Tool, Tenant string }

// QueueLoad is how a [Queue] stands.
type QueueLoad struct {
	// Offered counts its calls that workers can pull. Running is known only where a [OfferWindow] limits it.
	Offered, Running int
	// Withholds says that more of its calls wait in the record.
	Withholds bool
}

// OfferWindow bounds how many of a queue's calls are let through to the workers.
type OfferWindow struct {
	// Offers may wait in NATS at once.
	Offers int
	// Calls, unless it is 0, may be on offer or running at once.
	Calls int
}

// Room is how many more calls may be offered.
func (w OfferWindow) Room(load QueueLoad) int {
	room := w.Offers - load.Offered
	if w.Calls > 0 {
		room = min(room, w.Calls-load.Offered-load.Running)
	}
	return max(room, 0)
}

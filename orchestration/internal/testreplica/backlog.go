package testreplica

import (
	"context"
	"sync"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/delivery"
)

// Backlog is a test double for a tool's consumer in NATS. Its offers wait, in order, until the test pulls them.
type Backlog struct {
	// Asks says that its workers take a tool's questions to the user.
	Asks bool
	// Sandboxes says that they know of sandboxes.
	Sandboxes bool

	r     *Replica
	added chan struct{}

	mu     sync.Mutex
	offers []delivery.Offer
}

// Backlog has the test play the tool's workers from now on.
func (r *Replica) Backlog(tool string) *Backlog {
	backlog := &Backlog{r: r, added: make(chan struct{}, 1)}
	r.backlogs.Store(tool, backlog)
	return backlog
}

// Len counts the offers that wait.
func (b *Backlog) Len() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.offers)
}

// Await waits until there are at least so many.
func (b *Backlog) Await(offers int) {
	b.r.T.Helper()
	for b.Len() < offers {
		select {
		case <-b.added:
		case <-b.r.Ctx.Done():
			b.r.T.Fatalf("there are %d offers, and %d were to come", b.Len(), offers)
		}
	}
}

// Pull waits for an offer, and takes the oldest.
func (b *Backlog) Pull() delivery.Offer {
	b.r.T.Helper()
	b.Await(1)
	b.mu.Lock()
	defer b.mu.Unlock()
	oldest := b.offers[0]
	b.offers = b.offers[1:]
	return oldest
}

func (r *Replica) publish(offer delivery.Offer) {
	stored, played := r.backlogs.Load(offer.Tool)
	if !played {
		r.running.Go(func() { r.runAttempt(offer) })
		return
	}
	backlog := stored.(*Backlog)
	backlog.mu.Lock()
	defer backlog.mu.Unlock()
	backlog.offers = append(backlog.offers, offer)
	sendOrDrop(backlog.added, struct{}{})
}

func (r *Replica) unpulled(_ context.Context, tool string) (int, error) {
	if stored, played := r.backlogs.Load(tool); played {
		return stored.(*Backlog).Len(), nil
	}
	return 0, nil
}

// Start asks for leave to run an offer, as a worker that has the given version of the tool.
func (b *Backlog) Start(offer delivery.Offer, version int) contracts.Started {
	b.r.T.Helper()
	start := contracts.Start{Claim: claimOf(offer), Worker: workerName, Version: version, Asks: b.Asks, Sandboxes: b.Sandboxes}
	started, err := b.r.services.Tasks.Start(b.r.Ctx, offer.Tool, start)
	require.NoError(b.r.T, err)
	return started
}

// Finish reports how an offer that was started has ended.
func (b *Backlog) Finish(offer delivery.Offer, outcome contracts.Outcome) {
	b.r.T.Helper()
	_, err := b.r.services.Tasks.Finish(b.r.Ctx, offer.Tool, contracts.Finish{Claim: claimOf(offer), Outcome: outcome})
	require.NoError(b.r.T, err)
}

func claimOf(offer delivery.Offer) contracts.Claim {
	return contracts.Claim{Call: offer.Call, Attempt: offer.Attempt, Token: workerName}
}

package fairness

import (
	"context"
	"sync"

	"callyard.dev/callyard/orchestration/internal/state"
)

// refillers is how many queues a replica refills at once.
const refillers = 4

// dueQueues are those to be refilled. All that falls due during a queue's refill shares the next one.
type dueQueues struct {
	added chan struct{}

	mu sync.Mutex
	// starts has, for each, how many of its calls have started since its last refill.
	starts map[state.Queue]int
	inHand map[state.Queue]bool
}

func newDueQueues() *dueQueues {
	return &dueQueues{added: make(chan struct{}, refillers), starts: map[state.Queue]int{}, inHand: map[state.Queue]bool{}}
}

// add never blocks.
func (d *dueQueues) add(queue state.Queue, starts int) {
	d.mu.Lock()
	d.starts[queue] += starts
	d.mu.Unlock()
	select {
	case d.added <- struct{}{}:
	default:
	}
}

func (d *dueQueues) serve(ctx context.Context, refill func(queue state.Queue, starts int)) {
	var serving sync.WaitGroup
	for range refillers {
		serving.Go(func() {
			for ctx.Err() == nil {
				if queue, starts, found := d.take(); found {
					refill(queue, starts)
					d.putDown(queue)
					continue
				}
				select {
				case <-d.added:
				case <-ctx.Done():
				}
			}
		})
	}
	serving.Wait()
}

// take favours none, since a map is walked from a random place.
func (d *dueQueues) take() (_ state.Queue, starts int, found bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for queue, starts := range d.starts {
		if !d.inHand[queue] {
			d.inHand[queue] = true
			delete(d.starts, queue)
			return queue, starts, true
		}
	}
	return state.Queue{}, 0, false
}

func (d *dueQueues) putDown(queue state.Queue) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.inHand, queue)
}

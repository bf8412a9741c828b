package runner

import (
	"cmp"
	"context"
	"time"

	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/state"
)

// stepRequests are the model requests of playbooks' steps that one Advance has under way, side by side.
type stepRequests struct {
	// open has the seq of each, by its step's call.
	open    map[string]int64
	cancels map[string]context.CancelFunc
	ended   chan endedRequest
}

type endedRequest struct {
	under string
	err   error
}

func newStepRequests() *stepRequests {
	return &stepRequests{map[string]int64{}, map[string]context.CancelFunc{}, make(chan endedRequest, lifecycle.MaxStepRequests)}
}

// start runs ask with a context that ends once the reply is no longer wanted.
func (s *stepRequests) start(ctx context.Context, request round.Request, ask func(wanted context.Context) error) {
	wanted, cancel := context.WithCancel(ctx)
	s.open[request.Under], s.cancels[request.Under] = request.Seq, cancel
	go func() { s.ended <- endedRequest{request.Under, ask(wanted)} }()
}

func (s *stepRequests) cancelUnwanted(task state.Task) {
	for under, seq := range s.open {
		if task.OpenModelRequestUnder(under) != seq {
			s.cancels[under]()
		}
	}
}

// await returns when a request has ended, a notice or a worker's report has come, or the time is up.
func (s *stepRequests) await(ctx context.Context, changed, reported <-chan struct{}, until time.Time) (err error) {
	select {
	case ended := <-s.ended:
		err = s.forget(ended)
	case <-changed:
	case <-reported:
	case <-time.After(time.Until(until)):
	case <-ctx.Done():
	}
	for len(s.ended) > 0 {
		err = cmp.Or(err, s.forget(<-s.ended))
	}
	return err
}

func (s *stepRequests) forget(ended endedRequest) error {
	s.cancels[ended.under]()
	delete(s.open, ended.under)
	delete(s.cancels, ended.under)
	return ended.err
}

// stop breaks off what is still under way. The next Advance asks again.
func (s *stepRequests) stop() {
	for _, cancel := range s.cancels {
		cancel()
	}
	for len(s.open) > 0 {
		_ = s.forget(<-s.ended)
	}
}

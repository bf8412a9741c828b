package commit

import (
	"context"
	"errors"
	"slices"

	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/record"
)

// Series is the commits of one Advance. It remembers the task from one to the next, so it need not lock and load it.
// And it commits a reply, or the starts and finishes that have come meanwhile, together with what they make due.
type Series struct {
	committer *Committer
	task      string
	known     *record.Known
	reports   reports
}

// Series begins one, which must be ended.
func (c *Committer) Series(task string) *Series {
	return &Series{committer: c, task: task, reports: reports{arrived: make(chan struct{}, 1)}}
}

// Arrived tells when a worker waits for the next [Series.Advance].
func (s *Series) Arrived() <-chan struct{} { return s.reports.arrived }

// End leaves the task's workers to commit for themselves.
func (s *Series) End() { s.await(nil) }

// Advance applies what has come from the model, unless that is nil, then what has come from workers, and then advance.
func (s *Series) Advance(ctx context.Context, fromModel lifecycle.Input, advance lifecycle.Advance) (lifecycle.Outcome, error) {
	waiting := s.reports.take()
	defer func() { turnAway(waiting) }()
	if fromModel != nil {
		waiting = slices.Insert(waiting, 0, report{input: fromModel})
	}
	// With nothing to bring, the caller has been woken by a change of someone else's, or by the time.
	if len(waiting) == 0 {
		s.known = nil
	}
	for ; ; waiting = waiting[1:] {
		if outcome, done, err := s.tryTogether(ctx, waiting, advance); done {
			for i, r := range waiting {
				r.answer(outcome.EachStarted[i], nil)
			}
			waiting = nil
			return outcome, nil
		} else if err != nil {
			return lifecycle.Outcome{}, err
		}
		if len(waiting) == 0 {
			return s.applyUnderLock(ctx, advance)
		}
		outcome, err := s.applyUnderLock(ctx, waiting[0].input)
		if err != nil && waiting[0].answered == nil {
			return lifecycle.Outcome{}, err
		}
		waiting[0].answer(outcome.Started, err)
	}
}

// tryTogether is not done if the task is not as it was known, or if an input is refused or needs a lock.
func (s *Series) tryTogether(ctx context.Context, waiting []report, advance lifecycle.Advance) (_ lifecycle.Outcome, done bool, _ error) {
	c, known := s.committer, s.known
	if s.known = nil; known == nil {
		return lifecycle.Outcome{}, false, nil
	}
	var inputs lifecycle.Together
	for _, r := range waiting {
		inputs = append(inputs, r.input)
	}
	inForce, now := c.Catalog.Latest(), record.Now()
	outcome, err := c.decide(ctx, known.Open, inForce, append(inputs, advance), &now, func(missing need.Need) (need.Answer, error) {
		return c.read(ctx, c.Record.Reader, s.task, missing)
	})
	if err != nil {
		return outcome, false, nil // under the lock, each input gets its own answer
	}
	if justCommitted := len(waiting) == 0; justCommitted && outcome.OnlyWaits(known.Task) {
		s.known = known
		s.await(outcome.Open.Calls)
		return outcome, true, nil
	}
	written, err := c.Record.WriteIfUnchanged(ctx, known, inForce.Generation, now, outcome.Changes)
	if errors.Is(err, record.ErrOutdated) {
		return outcome, false, nil
	} else if err != nil {
		return outcome, false, err
	}
	s.afterCommit(&Tx{Tx: written, committer: c, outcome: outcome})
	return outcome, true, nil
}

func (s *Series) applyUnderLock(ctx context.Context, input lifecycle.Input) (lifecycle.Outcome, error) {
	tx := &Tx{committer: s.committer}
	err := s.committer.Record.Update(ctx, s.task, tx.running(func(tx *Tx) error {
		_, err := tx.Apply(input)
		return err
	}))
	if err == nil {
		s.afterCommit(tx)
	}
	return tx.outcome, err
}

// afterCommit is ready for a worker before that can have its offer.
func (s *Series) afterCommit(tx *Tx) {
	s.known = tx.Known(tx.outcome.Open)
	if next := tx.outcome.Next; next.Park != nil || next.AsksForUser() {
		s.await(nil)
	} else {
		s.await(s.known.Calls)
	}
	_ = tx.afterCommit(nil)
}

// Package replica is what one orchestrator knows of the others: which of them runs the sweeps, and whose tasks must be taken over.
package replica

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/record"
)

const (
	// leadsFor is how long a replica keeps the lead without announcing itself, which it does every second.
	leadsFor = 3 * time.Second
	// silence is how long a replica keeps its tasks.
	silence = 7 * time.Second
	// recovery is how long the others may take to announce themselves after an outage.
	recovery = 4 * time.Second
)

// Self is this replica.
type Self struct {
	ID     string
	record *record.Store

	leads, hasOthers atomic.Bool
}

// New returns a replica that has not announced itself yet.
func New(store *record.Store) *Self { return &Self{ID: record.NewID("replica"), record: store} }

// Announce tells the record that this replica lives, and learns who else does.
func (s *Self) Announce(ctx context.Context, reachesNATS bool) error {
	all, err := s.record.Announce(ctx, s.ID, reachesNATS)
	live := slices.DeleteFunc(slices.Clone(all), func(r record.Replica) bool { return time.Since(r.SeenAt) > leadsFor })
	leader := max(slices.IndexFunc(live, func(r record.Replica) bool { return r.ReachesNATS }), 0)
	s.leads.Store(len(live) > 0 && live[leader].ID == s.ID)
	s.hasOthers.Store(len(live) > 1)
	if gone := slices.IndexFunc(all, func(r record.Replica) bool { return time.Since(r.SeenAt) > time.Minute }); gone >= 0 && s.Leads() {
		return s.record.ForgetReplica(ctx, all[gone].ID)
	}
	return err
}

// Leave hands on the lead and the tasks at once.
func (s *Self) Leave(ctx context.Context) error { return s.record.ForgetReplica(ctx, s.ID) }

// Leads reports whether this is the oldest replica that reaches NATS, or the oldest of all if none does.
// For a moment two may think so. That only wastes work, since every sweep is safe beside itself.
func (s *Self) Leads() bool { return s.leads.Load() }

// HasOthers reports whether another replica lives.
func (s *Self) HasOthers() bool { return s.hasOthers.Load() }

// TakeOver calls retry for each task that has been due for a while, with no live replica at work on it.
// It counts only the silence in which a replica could have been heard.
func (s *Self) TakeOver(ctx context.Context, healthySince time.Time, retry func(ctx context.Context, task string, silentSince time.Time) error) error {
	if healthySince.IsZero() || time.Since(healthySince) < recovery {
		return nil
	}
	since := time.Now().Add(-silence)
	tasks, err := s.record.Unattended(ctx, since.Add(lifecycle.OverdueAfter), since)
	// Some may only wait for Temporal, and must not use up the time of every sweep.
	rand.Shuffle(len(tasks), func(i, j int) { tasks[i], tasks[j] = tasks[j], tasks[i] })
	retries, ctx := errgroup.WithContext(ctx)
	retries.SetLimit(4)
	for i := 0; i < len(tasks) && ctx.Err() == nil; i++ {
		retries.Go(func() error { return retry(ctx, tasks[i], since) })
	}
	return errors.Join(err, retries.Wait())
}

package orchestration

import (
	"context"
	"time"

	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/dispatch"
	"callyard.dev/callyard/orchestration/internal/health"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/relay"
	"callyard.dev/callyard/orchestration/internal/replica"
	"callyard.dev/callyard/orchestration/internal/services"
	"callyard.dev/callyard/orchestration/internal/workflow"
)

// sweeper has all that the sweeps work on.
type sweeper struct {
	file     config.File
	store    *record.Store
	core     services.All
	backlog  *dispatch.Backlog
	outbox   *relay.Relay
	temporal *workflow.Temporal
	self     *replica.Self
	monitor  *health.Monitor
}

func (s sweeper) all() []relay.Sweep {
	all := s.ofEachReplica()
	for _, sweep := range s.ofTheLeader() {
		all = append(all, relay.Sweep{Name: sweep.Name, Run: func(ctx context.Context) error {
			if !s.self.Leads() {
				return nil
			}
			return sweep.Run(ctx)
		}})
	}
	return all
}

// ofTheLeader are those that look after the record, which one replica does for all.
func (s sweeper) ofTheLeader() []relay.Sweep {
	tasks, indexer := s.core.Tasks, &record.Indexer{Store: s.store}
	sweeps := []relay.Sweep{
		{Name: "leases", Run: tasks.ReportLapsedLeases},
		{Name: "workers", Run: tasks.ForgetSilentWorkers},
		{Name: "workflows", Run: tasks.WakeOverdue},
		{Name: "replicas", Run: func(ctx context.Context) error {
			return s.self.TakeOver(ctx, s.monitor.HealthySince(), s.temporal.RetryIfSilent)
		}},
		{Name: "erasures", Run: tasks.FinishErasures},
		{Name: "files", Run: tasks.RemoveUnusedFiles},
		{Name: "policy", Run: tasks.FollowPolicy},
		{Name: "pauses", Run: tasks.FollowPauses},
		{Name: "new totals", Run: tasks.CountTotals},
		{Name: "windows", Run: tasks.ExpireTotals},
		{Name: "early outcomes", Run: tasks.DropEarlyOutcomes},
		{Name: "consents", Run: s.store.DropOldConsents},
		{Name: "user tokens", Run: s.store.EndExpiredUserTokens},
		{Name: "connection keys", Run: s.core.Connections.Reseal},
		{Name: "request counts", Run: s.store.AddUpRequestCounts},
		{Name: "activity", Run: func(ctx context.Context) error { return s.store.SumActivity(ctx, time.Now()) }},
		{Name: "request filters", Run: s.store.FillRequestFilters},
		{Name: "search index", Run: func(ctx context.Context) error { return indexer.Sweep(ctx, time.Now()) }},
		{Name: "queues", Run: s.core.Queues.Sweep},
		{Name: "backlog", Run: func(ctx context.Context) error {
			lost, err := s.backlog.Restore(ctx, s.store)
			s.outbox.Send(lost)
			return err
		}},
	}
	if s.file.Audit.Key() != nil {
		signer := &record.Signer{Store: s.store, Every: time.Duration(s.file.Audit.CheckpointEvery)}
		sweeps = append(sweeps, relay.Sweep{Name: "checkpoints", Run: signer.Sweep})
	}
	if s.file.Retention > 0 {
		sweeps = append(sweeps, relay.Sweep{Name: "retention", Run: func(ctx context.Context) error {
			return s.store.DeleteIdle(ctx, time.Now().Add(-time.Duration(s.file.Retention)))
		}}, relay.Sweep{Name: "evaluation runs", Run: func(ctx context.Context) error {
			return s.store.DeleteOldEvalRuns(ctx, time.Now().Add(-time.Duration(s.file.Retention)))
		}}, relay.Sweep{Name: "traces of user tokens", Run: func(ctx context.Context) error {
			return s.store.DeleteOldUserTokens(ctx, time.Now().Add(-time.Duration(s.file.Retention)))
		}})
	}
	return sweeps
}

// ofEachReplica are those that keep what a replica has in memory in step with the record.
func (s sweeper) ofEachReplica() []relay.Sweep {
	schedules := &workflow.Schedules{Temporal: s.temporal, Failed: s.core.Tasks.NoteTriggerError}
	sweeps := []relay.Sweep{
		{Name: "registrations", Run: s.core.Tasks.SaveRepeatedRegistrations},
		{Name: "warnings", Run: s.core.Warnings.Look},
		{Name: "schedules", Run: s.withDefinitions(schedules.Sync)},
	}
	if search := s.core.ForWorkflows.Search; search.Meanings != nil {
		sweeps = append(sweeps, relay.Sweep{Name: "embeddings", Run: s.withDefinitions(search.Prepare)})
	}
	return sweeps
}

func (s sweeper) withDefinitions(follow func(context.Context, definition.Set) error) func(context.Context) error {
	return func(ctx context.Context) error {
		inForce, err := s.core.Query.InForce(ctx)
		if err != nil {
			return err
		}
		return follow(ctx, inForce)
	}
}

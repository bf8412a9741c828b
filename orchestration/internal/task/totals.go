package task

import (
	"context"
	"errors"
	"slices"
	"time"

	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
)

// CountTotals makes each total that is new or has changed take in the calls on record.
func (s *Service) CountTotals(ctx context.Context) error {
	return s.runPasses(ctx, record.PassTotal, s.recount)
}

// CountTotalsBriefly spares calls the wait for a sweep where the record is small. What it leaves undone, the sweep does.
func (s *Service) CountTotalsBriefly(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_ = s.CountTotals(ctx)
}

func (s *Service) recount(ctx context.Context, pass *record.Pass) error {
	totals, err := s.totalsInForce(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(totals, func(total policy.CompiledTotal) bool { return total.Name == pass.Name })
	if at < 0 {
		return s.record.RemoveOutdated(ctx, *pass, record.Recount{Total: state.Total{Name: pass.Name}})
	}
	total := totals[at]
	recount := record.Recount{
		Total: state.TotalOf(total), Counts: total.Tools.Match,
		EntryOf: func(ctx context.Context, c call.Call, task state.Task) (state.Entry, bool, error) {
			return s.entryOnRecord(ctx, total, c, task)
		},
	}
	if pass.Done == "" {
		err = errors.Join(s.record.RemoveOutdated(ctx, *pass, recount), s.expire(ctx, total))
	}
	for more := true; more && err == nil; {
		more, err = s.record.RecountSome(ctx, pass, recount)
	}
	return err
}

// entryOnRecord dates a call by its last change of state, which is never before its start.
func (s *Service) entryOnRecord(ctx context.Context, total policy.CompiledTotal, c call.Call, task state.Task) (_ state.Entry, has bool, _ error) {
	tooOld := total.Window > 0 && time.Since(c.Since) >= time.Duration(total.Window)
	if !task.IsReal() || c.Arguments == nil || c.ToolVersion == 0 || tooOld {
		return state.Entry{}, false, nil
	}
	version, err := s.committer.Catalog.Version(ctx, s.record.Reader, definition.RefOf(c.Kind, c.Tool, c.ToolVersion))
	if err != nil {
		return state.Entry{}, false, err
	}
	tool, err := version.Tool()
	entry, has := admission.EntryOf(total, c, tool, task)
	entry.At, entry.Removed = c.Since, !c.Counts()
	return entry, has, err
}

// ExpireTotals takes out the calls that have left a window, so that reading a total never has many to take out.
func (s *Service) ExpireTotals(ctx context.Context) error {
	totals, err := s.totalsInForce(ctx)
	for _, total := range totals {
		err = errors.Join(err, s.expire(ctx, total))
	}
	return err
}

func (s *Service) expire(ctx context.Context, total policy.CompiledTotal) (err error) {
	for more := total.Window > 0; more && err == nil; {
		more, err = s.record.ExpireEntries(ctx, state.TotalOf(total), time.Duration(total.Window))
	}
	return err
}

func (s *Service) totalsInForce(ctx context.Context) ([]policy.CompiledTotal, error) {
	inForce, err := s.query.InForce(ctx)
	if err != nil {
		return nil, err
	}
	return inForce.Totals()
}

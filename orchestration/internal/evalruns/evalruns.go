// Package evalruns keeps the reports of evaluations, so that they can be listed and compared.
package evalruns

import (
	"context"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/eval"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Service runs the commands. Its caller has confined the context to the tenant.
type Service struct{ Record *record.Store }

// Store keeps a report as the principal's, and their tenant's.
func (s Service) Store(ctx context.Context, by access.Principal, in api.NewEvalRun) (api.EvalRun, error) {
	if _, err := eval.ParseReport(in.Report); err != nil {
		return api.EvalRun{}, err
	}
	rest, quotes, err := eval.SplitQuotes(in.Report)
	if err != nil {
		return api.EvalRun{}, err
	}
	// The figures are those of what is stored, which differs if a name is repeated or in capitals.
	report, err := eval.ParseReport(rest)
	if err != nil {
		return api.EvalRun{}, err
	}
	run := api.EvalRun{ID: record.NewID("eval"), Suite: report.Suite, Label: in.Label, Owner: by.Name, Tenant: by.Tenant, CreatedAt: record.Now()}
	run.EvalConditions = report.EvalConditions
	for _, model := range report.Models {
		run.Models = append(run.Models, model.Figures())
	}
	return run, s.Record.StoreEvalRun(ctx, run, rest, quotes, func(task state.Task) bool { return by.Reaches(access.Evaluate, task.Submitter) })
}

// List returns the runs that a principal may read, newest first. With no suite, it has those of all.
func (s Service) List(ctx context.Context, by access.Principal, suite string, page record.Page) (api.List[api.EvalRun], error) {
	filter := record.EvalRunFilter{Suite: suite}
	if by.Reach(access.Audit) != access.All {
		filter.Owners = by.OnlySubmitters(access.Evaluate)
	}
	return s.Record.EvalRuns(ctx, filter, page)
}

// find returns a run whose report has no quotes. Another's run is not said to exist.
func (s Service) find(ctx context.Context, by access.Principal, id string) (api.EvalRun, error) {
	run, err := s.Record.EvalRun(ctx, id)
	if err == nil && !by.Reaches(access.Audit, run.Owner) && !by.Reaches(access.Evaluate, run.Owner) {
		return api.EvalRun{}, contracts.Errorf(contracts.NotFound, "there is no evaluation run %q", id)
	}
	return run, err
}

// Get returns a run with its report, and with what that quotes of the tasks that are still there.
func (s Service) Get(ctx context.Context, by access.Principal, id string) (api.EvalRun, error) {
	run, err := s.find(ctx, by, id)
	if err != nil {
		return run, err
	}
	quotes, err := s.Record.EvalQuotes(ctx, id)
	if err != nil {
		return run, err
	}
	run.Report, err = eval.JoinQuotes(run.Report, quotes)
	return run, err
}

// Compare says how a run differs from a baseline.
func (s Service) Compare(ctx context.Context, by access.Principal, baseline, id string) (api.EvalComparison, error) {
	var runs [2]api.EvalRun
	var reports [2]*eval.Report
	for i, id := range []string{baseline, id} {
		var err error
		if runs[i], err = s.find(ctx, by, id); err == nil {
			reports[i], err = eval.ParseReport(runs[i].Report)
		}
		if err != nil {
			return api.EvalComparison{}, err
		}
		runs[i].Report = nil
	}
	return api.EvalComparison{Baseline: runs[0], Run: runs[1], Models: eval.Differences(reports[0], reports[1])}, nil
}

// MayDelete reports whether the run is the principal's own, or they are an admin.
func MayDelete(by access.Principal, run api.EvalRun) bool {
	return by.Reaches(access.Evaluate, run.Owner)
}

// Delete removes a run, and leaves its tasks.
func (s Service) Delete(ctx context.Context, by access.Principal, id string) (api.EvalRun, error) {
	run, err := s.find(ctx, by, id)
	if run.Report = nil; err != nil {
		return run, err
	}
	if !MayDelete(by, run) {
		return run, contracts.Errorf(contracts.Forbidden, "only whoever has stored a run, or an admin, may delete it")
	}
	return run, s.Record.DeleteEvalRun(ctx, id)
}

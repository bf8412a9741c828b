package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/eval"
)

type evalsCompare struct {
	Baseline string `arg:"" help:"The earlier run: its id, or a report that was saved as JSON."`
	ID       string `arg:"" help:"The run to judge, likewise."`
}

func (e *evalsCompare) Run(ctx context.Context, g *globals) error {
	compared, err := e.compare(ctx, g)
	if err != nil || g.JSON {
		err = printFetched(compared, err)
	} else {
		say(os.Stdout, "before  %s\nnow     %s", describeRun(compared.Baseline), describeRun(compared.Run))
		for _, model := range compared.Models {
			say(os.Stdout, "\n%s", eval.DifferenceTable(model))
		}
	}
	if regressions := eval.Regressions(compared.Models...); regressions > 0 {
		return errors.Join(err, fmt.Errorf("regressions against %s: %d", compared.Baseline.ID, regressions))
	}
	if errored := eval.Errors(compared.Models...); errored > 0 {
		return errors.Join(err, fmt.Errorf("%s has %s, which could hide a regression", compared.Run.ID, count(errored, "error")))
	}
	return err
}

// compare needs no orchestrator for two files.
func (e *evalsCompare) compare(ctx context.Context, g *globals) (api.EvalComparison, error) {
	if storedRunID.MatchString(e.Baseline) && storedRunID.MatchString(e.ID) {
		return g.client().CompareEvalRuns(ctx, e.Baseline, e.ID)
	}
	baseline, before, err := loadRun(ctx, g, e.Baseline)
	if err != nil {
		return api.EvalComparison{}, err
	}
	run, now, err := loadRun(ctx, g, e.ID)
	if err != nil {
		return api.EvalComparison{}, err
	}
	return api.EvalComparison{Baseline: baseline, Run: run, Models: eval.Differences(before, now)}, nil
}

// loadRun takes the id of a stored run, or the name of a saved report.
func loadRun(ctx context.Context, g *globals, name string) (run api.EvalRun, _ *eval.Report, err error) {
	if storedRunID.MatchString(name) {
		run, err = g.client().EvalRun(ctx, name)
	} else {
		var saved string
		saved, err = configfile.Read(name)
		run = api.EvalRun{ID: name, Report: []byte(saved)}
	}
	if err != nil {
		return run, nil, err
	}
	report, err := eval.ParseReport(run.Report)
	if err != nil {
		return run, nil, fmt.Errorf("%s: %w", name, err)
	}
	run.Suite, run.EvalConditions, run.Report, run.Models = report.Suite, report.EvalConditions, nil, nil
	for _, model := range report.Models {
		run.Models = append(run.Models, model.Figures())
	}
	return run, report, nil
}

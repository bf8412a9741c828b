package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/eval"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

type evalsCommand struct {
	List    evalsList    `cmd:"" default:"withargs" help:"List the stored runs, newest first (default)."`
	Show    evalsShow    `cmd:"" help:"Print a stored run's report."`
	Compare evalsCompare `cmd:"" help:"Say how a run differs from an earlier one. Fails if a case has got worse, or has ended in an error."`
	Store   evalsStore   `cmd:"" help:"Store a report that callyard eval has saved as JSON."`
	Delete  evalsDelete  `cmd:"" help:"Delete a stored run. Its tasks stay."`
}

type evalsList struct {
	Suite string `env:"-" placeholder:"NAME" help:"Only the runs of this suite."`
	Limit int    `env:"-" default:"50" help:"How many to list (${default}), or 0 for all."`

	tenantFlag `embed:""`
}

func (e *evalsList) Run(ctx context.Context, g *globals) error {
	runs, tenantOf := g.client().EvalRuns(ctx, client.EvalRunFilter{Suite: e.Suite}), func(run api.EvalRun) string { return run.Tenant }
	return printWithTenants(g, runs, e.Limit, "ID\tSTORED\tBY\tSUITE\tLABEL\tPASSED", tenantOf, func(run api.EvalRun) []any {
		var rates []string
		for _, model := range run.Models {
			rate := strings.TrimSpace(model.Model + " " + eval.Rate(model.Passed).String())
			if model.Bare {
				rate += " bare"
			}
			if model.Errors > 0 {
				rate += ", " + count(model.Errors, "error")
			}
			rates = append(rates, rate)
		}
		if run.SimulatedUser {
			rates = append(rates, "the user was a model")
		}
		if run.IgnorePolicy {
			rates = append(rates, "policy was ignored")
		}
		return []any{run.ID, run.CreatedAt.Local().Format(time.DateTime), run.Owner, run.Suite, cmp.Or(run.Label, "-"), strings.Join(rates, "; ")}
	})
}

type evalsShow struct {
	ID string `arg:"" help:"The run."`
}

func (e *evalsShow) Run(ctx context.Context, g *globals) error {
	run, err := g.client().EvalRun(ctx, e.ID)
	if err != nil || g.JSON {
		return printFetched(run, err)
	}
	report, err := eval.ParseReport(run.Report)
	if err == nil {
		say(os.Stdout, "%s\n\n%s", describeRun(run), report.Table())
	}
	return err
}

// describeRun also takes a run that was read from a file, whose name stands for its id.
func describeRun(run api.EvalRun) string {
	about := run.ID + ": " + run.Suite
	if !run.CreatedAt.IsZero() {
		about += fmt.Sprintf(", stored by %s on %s", run.Owner, run.CreatedAt.Local().Format(time.DateTime))
	}
	if run.Label != "" {
		about += " (" + run.Label + ")"
	}
	return strings.Join(append([]string{text.Line(about)}, eval.Caveats(run.EvalConditions)...), "\n        ")
}

type evalsStore struct {
	File  string `arg:"" help:"The report."`
	Label string `env:"-" placeholder:"TEXT" help:"What sets this run apart, such as a commit."`

	tenantFlag `embed:""`
}

func (e *evalsStore) Run(ctx context.Context, g *globals) error {
	saved, err := configfile.Read(e.File)
	if err != nil {
		return err
	}
	var report json.RawMessage
	if err := json.Unmarshal([]byte(saved), &report); err != nil {
		return fmt.Errorf("%s is not a report that was saved as JSON: %w", e.File, err)
	}
	run, err := g.client().StoreEvalRun(ctx, api.NewEvalRun{Label: e.Label, Report: report})
	if err != nil || g.JSON {
		return printFetched(run, err)
	}
	say(os.Stdout, "%s", run.ID)
	return nil
}

type evalsDelete struct {
	ID string `arg:"" help:"The run."`
}

func (e *evalsDelete) Run(ctx context.Context, g *globals) error {
	run, err := g.client().DeleteEvalRun(ctx, e.ID)
	if err != nil || g.JSON {
		return printFetched(run, err)
	}
	say(os.Stdout, "%s is deleted", run.ID)
	return nil
}

// storeReport speaks on standard error, since standard output has the report.
func storeReport(ctx context.Context, g *globals, report *eval.Report, label string) error {
	server := g.client()
	run, err := server.StoreEvalRun(ctx, api.NewEvalRun{Label: label, Report: jsonx.Must(report)})
	if err != nil {
		return fmt.Errorf("the report was not stored: %w", err)
	}
	say(os.Stderr, "stored as %s: %s/evaluations/%[1]s", run.ID, strings.TrimRight(server.Server, "/"))
	return nil
}

var storedRunID = regexp.MustCompile(`^eval_[0-9a-f]{32}$`)

func loadBaseline(ctx context.Context, g *globals, name string, models []string) (*eval.Baseline, error) {
	if !storedRunID.MatchString(name) {
		return eval.LoadBaseline(name, models)
	}
	run, err := g.client().EvalRun(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("--baseline: %w", err)
	}
	return eval.NewBaseline(name, run.Report, models)
}

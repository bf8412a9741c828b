package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
)

// giveUpAfter is how many errors in a row spare a model the rest of its cases.
const giveUpAfter = 8

// Runner runs suites against an orchestrator.
type Runner struct {
	Server *client.Client
	// Models are compared. With none, each agent keeps its own.
	Models []string
	// Bare asks each model without Callyard's help, and Paired both without and with it.
	Bare, Paired        bool
	Repeat, Concurrency int
	// UserModel plays the simulated users, and is the default model if empty. MaxTurns, unless it is 0, replaces theirs.
	UserModel string
	MaxTurns  int
	// JudgeModel rules on tau2-bench's nl_assertions. Without one, they are not scored.
	JudgeModel string
	// IgnorePolicy has the rules judge each call, and stop none.
	IgnorePolicy bool
	// Timeout bounds one run of one case.
	Timeout time.Duration
	// Progress is told of the start, with no verdict, and of each run that has ended, one at a time.
	Progress func(done, total int, latest Verdict)

	// effects has that of each registered tool.
	effects map[string]contracts.Effect
}

// Run plays every case with every model. It fails only if no case could do better, as with a wrong key.
func (r Runner) Run(ctx context.Context, suite *Suite) (*Report, error) {
	r.effects = map[string]contracts.Effect{}
	for tool, err := range r.Server.Tools(ctx) {
		if err != nil {
			return nil, err
		}
		r.effects[tool.Name] = tool.Effect
	}
	if err := suite.checkTools(r.effects); err != nil {
		return nil, err
	}
	report := newReport(suite, r.sides(), r.Repeat)
	report.EvalConditions = r.conditions(suite)
	tally := tally{total: len(report.Models) * len(suite.Cases) * r.Repeat, errors: map[string]int{}, progress: r.Progress}
	r.Progress(0, tally.total, "")
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(r.Concurrency)
	for i := range suite.Cases {
		for _, model := range report.Models {
			for n := range r.Repeat {
				group.Go(func() (err error) {
					trial := Trial{Verdict: Errored, Error: fmt.Sprintf("not run, after %d errors in a row", giveUpAfter)}
					if !tally.givenUp(model.label()) {
						trial, err = r.trial(running, &suite.Cases[i], model)
					}
					if model.Cases[i].Trials[n] = trial; err == nil {
						tally.count(model.label(), trial)
					}
					return err
				})
			}
		}
	}
	if err := group.Wait(); ctx.Err() != nil {
		return nil, errors.New("interrupted; the tasks that were under way are cancelled")
	} else if err != nil {
		return nil, err
	}
	report.summarize()
	return report, nil
}

// sides are the report's columns, still empty.
func (r Runner) sides() (sides []*ModelReport) {
	for _, model := range orElse(r.Models, []string{""}) {
		if r.Bare || r.Paired {
			sides = append(sides, &ModelReport{Model: model, Bare: true})
		}
		if !r.Bare {
			sides = append(sides, &ModelReport{Model: model})
		}
	}
	return sides
}

func (r Runner) trial(ctx context.Context, c *Case, side *ModelReport) (Trial, error) {
	limited, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	run := r.play
	if side.Bare {
		run = r.playBare
	}
	trial, err := run(limited, c, side.Model)
	if trial.Task != "" {
		trial.Link = strings.TrimRight(r.Server.Server, "/") + "/tasks/" + trial.Task
	}
	fatal := []contracts.Code{contracts.Unauthenticated, contracts.Forbidden, contracts.UnknownAgent, contracts.NotFound}
	switch {
	case err == nil:
	case ctx.Err() != nil, errors.Is(err, errSharedData), trial.Task == "" && slices.ContainsFunc(fatal, func(code contracts.Code) bool { return errors.Is(err, code) }):
		return trial, err
	case limited.Err() != nil:
		trial.Verdict, trial.Error = Errored, fmt.Sprintf("it had not ended after %s", r.Timeout)
	default:
		trial.Verdict, trial.Error = Errored, err.Error()
	}
	return trial, nil
}

// tally follows the runs as they end.
type tally struct {
	mu          sync.Mutex
	done, total int
	// errors counts, for each model, the latest runs that began and all ended in an error.
	errors   map[string]int
	progress func(done, total int, latest Verdict)
}

func (t *tally) givenUp(model string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.errors[model] >= giveUpAfter
}

func (t *tally) count(model string, trial Trial) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if trial.Verdict != Errored {
		t.errors[model] = 0
	} else if trial.Task != "" || trial.User != nil {
		t.errors[model]++
	}
	t.done++
	t.progress(t.done, t.total, trial.Verdict)
}

package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"callyard.dev/callyard/internal/eval"
)

const maxRepeat, maxConcurrency, maxLabel = 1000, 256, 256

type evalCommand struct {
	File        []string      `arg:"" optional:"" help:"A suite, tau2-bench's tasks, or a BFCL file with possible_answer/ beside it. Several make one report."`
	Model       []string      `placeholder:"NAME" help:"A model of the orchestrator's file, in place of the agent's. Several are compared."`
	Bare        bool          `env:"-" xor:"sides" help:"Send the model the question and the tools alone, and score its first reply."`
	Paired      bool          `env:"-" xor:"sides" help:"Run each case both bare and through Callyard, and compare the two."`
	Case        []string      `placeholder:"GLOB" sep:"none" help:"Only the cases with such a name."`
	Repeat      int           `default:"1" help:"How often to run each case (${default})."`
	Concurrency int           `default:"4" help:"How many run at once (${default})."`
	Timeout     time.Duration `default:"10m" help:"How long one run of a case may take (${default})."`
	Format      string        `default:"table" enum:"table,json,junit" help:"table, json or junit."`
	Save        []string      `placeholder:"FILE" sep:"none" help:"Also write the report to a file: JUnit if its name ends in .xml, else JSON."`
	Store       bool          `env:"-" help:"Also store the report in the orchestrator, for the console and callyard evals."`
	Label       string        `env:"-" placeholder:"TEXT" help:"With --store: what sets this run apart, such as a commit."`
	Baseline    string        `placeholder:"FILE" help:"A saved JSON report, or the id of a stored run. Fail only for what has got worse since."`
	FromTask    string        `placeholder:"ID" help:"Print a recorded task as a case, and run nothing."`

	UserModel    string `env:"-" placeholder:"NAME" help:"The model that plays a simulated user. Without it, the orchestrator's default does."`
	MaxTurns     int    `env:"-" placeholder:"N" help:"How often a simulated user may reply, in place of the case's max_turns or 30."`
	IgnorePolicy bool   `env:"-" help:"Let the rules judge each call but stop none, to count what they prevent. Only a sandbox's tools really run."`
	Agent        string `env:"-" placeholder:"NAME" help:"For tau2-bench's tasks: the agent."`
	State        string `env:"-" placeholder:"TOOL" help:"For tau2-bench's tasks: the read tool that gives the state of the data."`
	JudgeModel   string `env:"-" placeholder:"NAME" help:"For tau2-bench's tasks: the model that judges nl_assertions. Without it, they are not scored."`
}

func (evalCommand) Help() string {
	return "Examples:\n\n  callyard eval suite.yaml --repeat 5 --save baseline.json\n" +
		"  callyard eval suite.yaml --repeat 5 --model cheaper --baseline baseline.json\n" +
		"  callyard eval suite.yaml --store --label \"shorter prompt\"\n" +
		"  callyard eval BFCL_v4_multiple.json BFCL_v4_parallel.json --paired\n" +
		"  callyard eval tasks.json --agent retail --state get_changes --user-model large --repeat 4\n" +
		"  callyard eval --from-task task_019b… > case.yaml"
}

func (e *evalCommand) Validate() error {
	switch {
	case (len(e.File) == 0) == (e.FromTask == ""):
		return errors.New("give either a file or --from-task")
	case e.Repeat < 1 || e.Repeat > maxRepeat || e.Concurrency < 1 || e.Concurrency > maxConcurrency || e.Timeout <= 0:
		return fmt.Errorf("--repeat is 1 to %d, --concurrency 1 to %d, and --timeout positive", maxRepeat, maxConcurrency)
	case len(slices.Compact(slices.Sorted(slices.Values(e.Model)))) < len(e.Model):
		return errors.New("--model names a model twice")
	case e.MaxTurns < 0 || e.MaxTurns > eval.MaxTurns:
		return fmt.Errorf("--max-turns is 1 to %d", eval.MaxTurns)
	case e.Label != "" && !e.Store:
		return errors.New("--label needs --store")
	case utf8.RuneCountInString(e.Label) > maxLabel:
		return fmt.Errorf("--label may have %d characters", maxLabel)
	}
	for _, name := range e.Save {
		// Learning this after the run would waste it.
		if _, err := os.Stat(filepath.Dir(name)); err != nil {
			return fmt.Errorf("--save: %w", err)
		}
	}
	return nil
}

func (e *evalCommand) Run(ctx context.Context, g *globals) error {
	if e.FromTask != "" {
		suite, err := eval.FromTask(ctx, g.client(), e.FromTask)
		if err == nil {
			say(os.Stdout, "%s", suite)
		}
		return err
	}
	report, err := e.measure(ctx, g)
	if err != nil {
		return err
	}
	switch {
	case g.JSON || e.Format == "json":
		err = printJSON(report)
	case e.Format == "junit":
		say(os.Stdout, "%s", report.JUnit())
	default:
		say(os.Stdout, "%s", report.Table())
	}
	for _, name := range e.Save {
		err = errors.Join(err, saveReport(report, name))
	}
	if e.Store {
		err = errors.Join(err, storeReport(ctx, g, report, e.Label))
	}
	return errors.Join(err, report.Err())
}

func (e *evalCommand) measure(ctx context.Context, g *globals) (*eval.Report, error) {
	suite, err := eval.LoadAll(e.File)
	if err == nil {
		err = cmp.Or(suite.Against(e.Agent, e.State), suite.Select(e.Case))
	}
	if err == nil && (e.Bare || e.Paired) {
		err = suite.KeepSingleMessages()
	}
	var baseline *eval.Baseline
	if err == nil && e.Baseline != "" {
		baseline, err = loadBaseline(ctx, g, e.Baseline, e.Model)
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range suite.Warnings() {
		say(os.Stderr, "warning: %s", warning)
	}
	bar := progressBar{shown: term.IsTerminal(int(os.Stderr.Fd())), counts: map[eval.Verdict]int{}}
	defer bar.draw("")
	runner := eval.Runner{
		Server: g.client(), Models: e.Model, Bare: e.Bare, Paired: e.Paired,
		UserModel: e.UserModel, MaxTurns: e.MaxTurns, JudgeModel: e.JudgeModel, IgnorePolicy: e.IgnorePolicy,
		Repeat: e.Repeat, Concurrency: e.Concurrency, Timeout: e.Timeout, Progress: bar.advance,
	}
	report, err := runner.Run(ctx, suite)
	if err == nil && baseline != nil {
		report.Compare(baseline)
	}
	return report, err
}

func saveReport(report *eval.Report, name string) error {
	content, err := json.MarshalIndent(report, "", "  ")
	if strings.EqualFold(filepath.Ext(name), ".xml") {
		content = []byte(report.JUnit())
	}
	return errors.Join(err, os.WriteFile(name, append(content, '\n'), 0o666))
}

// progressBar is drawn on a terminal only, so that a CI log holds just the report.
type progressBar struct {
	shown  bool
	counts map[eval.Verdict]int
}

func (b progressBar) advance(done, total int, latest eval.Verdict) {
	const width = 30
	b.counts[latest]++
	filled := width * done / total
	b.draw(fmt.Sprintf("%s%s %d/%d, %d failed, %d errors",
		strings.Repeat("█", filled), strings.Repeat("░", width-filled), done, total, b.counts[eval.Failed], b.counts[eval.Errored]))
}

func (b progressBar) draw(line string) {
	if b.shown {
		_, _ = os.Stderr.WriteString("\r\x1b[K" + line)
	}
}

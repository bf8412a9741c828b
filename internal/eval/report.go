package eval

import (
	"encoding/json"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
)

// Report is what a suite has shown. Its JSON serves as a baseline.
type Report struct {
	Suite  string         `json:"suite"`
	Repeat int            `json:"repeat"`
	Models []*ModelReport `json:"models"`
	api.EvalConditions
	// Baseline is the file that the report was compared with, if any.
	Baseline    string       `json:"baseline,omitempty"`
	Regressions []Regression `json:"regressions,omitempty"`
	// Paired compares the bare side with the other. One of them may be the baseline's.
	Paired []api.EvalPairs `json:"paired,omitempty"`
}

// ModelReport is one model's part. Model is empty if the agents kept their own.
type ModelReport struct {
	Model   string       `json:"model"`
	Bare    bool         `json:"bare,omitempty"`
	Summary Summary      `json:"summary"`
	Cases   []CaseReport `json:"cases"`
}

// CaseReport has a trial for each repeat.
type CaseReport struct {
	Name string `json:"name"`
	// File is set if the run had several.
	File   string  `json:"file,omitempty"`
	Trials []Trial `json:"trials"`
}

// Verdict is how a trial came out.
type Verdict string

// Errored says nothing about the model's answers, so it counts in no rate.
const (
	Passed  Verdict = "passed"
	Failed  Verdict = "failed"
	Errored Verdict = "error"
)

// Trial is one run of one case.
type Trial struct {
	Verdict Verdict `json:"verdict"`
	Task    string  `json:"task,omitempty"`
	Link    string  `json:"link,omitempty"`
	Error   string  `json:"error,omitempty"`
	Misses  []Miss  `json:"misses,omitempty"`
	// Denials are the first of the calls that policy has denied, and RefusedLabels the labelled writes that changed nothing.
	Denials       []Refusal `json:"denials,omitempty"`
	RefusedLabels []Refusal `json:"refused_labels,omitempty"`
	// Erased says that a stored trial has lost all that it quoted, together with its task.
	Erased bool `json:"erased,omitempty"`
	// FirstTry says that it passed with no invalid call and no correction.
	FirstTry bool `json:"first_try"`
	// These are nil where the case does not ask.
	RightTool      *bool `json:"right_tool,omitempty"`
	RightArguments *bool `json:"right_arguments,omitempty"`
	Completed      *bool `json:"completed,omitempty"`
	RightState     *bool `json:"right_state,omitempty"`

	InvalidCalls int              `json:"invalid_calls"`
	Rounds       int              `json:"rounds"`
	Requests     int              `json:"requests,omitempty"`
	Usage        api.Usage        `json:"usage"`
	Latency      contracts.Millis `json:"latency_ms"`

	Denied        int      `json:"denied_calls,omitempty"`
	LabelsRefused int      `json:"labels_refused,omitempty"`
	Writes        Writes   `json:"write_counts,omitzero"`
	User          *RoleUse `json:"user_use,omitempty"`
	Judge         *RoleUse `json:"judge_use,omitempty"`
}

// Miss is one way in which a trial fell short.
type Miss struct {
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// Regression is a case that passes less often than in the baseline. Before is empty for a new case that fails.
type Regression struct {
	Model  string `json:"model"`
	Case   string `json:"case"`
	Before Rate   `json:"before"`
	Now    Rate   `json:"now"`
}

func newReport(suite *Suite, models []*ModelReport, repeat int) *Report {
	for _, model := range models {
		for _, c := range suite.Cases {
			model.Cases = append(model.Cases, CaseReport{Name: c.Name, File: c.file, Trials: make([]Trial, repeat)})
		}
	}
	return &Report{Suite: suite.name, Repeat: repeat, Models: models}
}

func (r *Report) summarize() {
	for _, model := range r.Models {
		model.Summary = summarize(model.Cases, r.Repeat)
	}
	r.Paired = orElse(r.pairSides(), r.Paired)
}

// Passed is how often the case has, of the trials with a verdict.
func (c CaseReport) Passed() (rate Rate) {
	for _, trial := range c.Trials {
		if trial.Verdict != Errored {
			rate.add(new(trial.Verdict == Passed))
		}
	}
	return rate
}

// Baseline is a saved report.
type Baseline struct {
	name   string
	report Report
}

// LoadBaseline reads a report that was saved as JSON, and checks that the given models can be compared with it.
func LoadBaseline(name string, models []string) (*Baseline, error) {
	saved, err := configfile.Read(name)
	if err != nil {
		return nil, err
	}
	return NewBaseline(name, []byte(saved), models)
}

// NewBaseline is [LoadBaseline] for a report that is at hand.
func NewBaseline(name string, saved []byte, models []string) (*Baseline, error) {
	b := &Baseline{name: name}
	if json.Unmarshal(saved, &b.report) != nil || len(b.report.Models) == 0 || slices.Contains(b.report.Models, nil) {
		return nil, fmt.Errorf("%s is not a report that was saved as JSON", name)
	}
	for _, model := range orElse(models, []string{""}) {
		if b.of(model) == nil {
			return nil, fmt.Errorf("%s compares several models, and %q is not among them; choose one with --model", name, model)
		}
	}
	return b, nil
}

// of returns what a model is compared with. A baseline of one model serves for any, since a change of model is what it guards.
func (b *Baseline) of(model string) *ModelReport {
	for _, saved := range b.report.judged() {
		if saved.Model == model || len(b.report.judged()) == 1 {
			return saved
		}
	}
	return nil
}

// Compare notes the regressions.
func (r *Report) Compare(baseline *Baseline) {
	r.Baseline = baseline.name
	hasBothSides := r.Paired != nil
	for _, d := range Differences(&baseline.report, r) {
		if !hasBothSides {
			r.Paired = append(r.Paired, d.Paired...)
		}
		for _, c := range d.Changed {
			if c.Regression {
				r.Regressions = append(r.Regressions, Regression{d.Now.Model, c.Case, Rate(c.Before), Rate(c.Now)})
			}
		}
	}
}

// Err is nil if all is well. With a baseline, a failure that it already had is no fault.
func (r *Report) Err() error {
	var failed, errored, total int
	for _, model := range r.Models {
		s := model.Summary
		if errored, total = errored+s.Errors, total+s.Passed.Of+s.Errors; r.throughCallyard(model) == nil {
			failed += s.Passed.Of - s.Passed.Yes
		}
	}
	switch {
	case errored > 0:
		return fmt.Errorf("of %d runs, %d ended in an error and %d failed", total, errored, failed)
	case len(r.Regressions) > 0:
		return fmt.Errorf("regressions against %s: %d", r.Baseline, len(r.Regressions))
	case failed > 0 && r.Baseline == "":
		return fmt.Errorf("of %d runs, %d failed", total, failed)
	}
	return nil
}

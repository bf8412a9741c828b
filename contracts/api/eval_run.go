package api

import (
	"time"

	"callyard.dev/callyard/contracts"
)

// NewEvalRun stores the report of an evaluation.
type NewEvalRun struct {
	Label  string `json:"label,omitempty" maxLength:"256" doc:"What sets this run apart, such as a commit."`
	Report Value  `json:"report" doc:"What callyard eval saves as JSON. Members that Callyard does not know are kept."`
}

// EvalRun is a stored run of an evaluation's suite.
type EvalRun struct {
	ID        string        `json:"id"`
	Suite     string        `json:"suite"`
	Label     string        `json:"label,omitempty"`
	Owner     string        `json:"owner" doc:"Who has stored it."`
	Tenant    string        `json:"tenant,omitempty"`
	CreatedAt time.Time     `json:"created_at"`
	Models    []EvalFigures `json:"models"`
	Report    Value         `json:"report,omitempty" doc:"Only when one run is fetched. A trial whose task is gone has lost what it quoted, and has erased: true."`
	EvalConditions
}

// EvalConditions say how a run's figures have come about.
type EvalConditions struct {
	SimulatedUser bool   `json:"simulated_user,omitempty" doc:"A model has played the user, in some cases or all."`
	UserModel     string `json:"user_model,omitempty" doc:"That model, unless it was the default."`
	IgnorePolicy  bool   `json:"ignore_policy,omitempty" doc:"The rules have judged each call, and stopped none."`
	JudgeModel    string `json:"judge_model,omitempty" doc:"The model that has ruled on statements about the conversations."`
	UnjudgedCases int    `json:"unjudged_cases,omitempty" doc:"How many cases have such statements that were not scored, for want of that model."`
}

// EvalFigures are one model's in a run. A trial that ended in an error counts only as that.
type EvalFigures struct {
	Model         string           `json:"model" doc:"It is empty if the agents kept their own."`
	Bare          bool             `json:"bare,omitempty" doc:"The model was asked without Callyard's help."`
	Cases         int              `json:"cases"`
	Passed        EvalRate         `json:"passed"`
	Errors        int              `json:"errors"`
	Usage         Usage            `json:"usage"`
	MedianLatency contracts.Millis `json:"median_latency_ms"`
	P95Latency    contracts.Millis `json:"p95_latency_ms"`
}

// EvalRate is how many trials have passed, of those with a verdict.
type EvalRate struct {
	Yes int `json:"yes"`
	Of  int `json:"of"`
}

// EvalComparison says how a run differs from its baseline.
type EvalComparison struct {
	Baseline EvalRun          `json:"baseline"`
	Run      EvalRun          `json:"run"`
	Models   []EvalDifference `json:"models" doc:"Each model of the run, beside the baseline's of the same name, or else its first."`
}

// EvalDifference compares one model of a run with one of the baseline.
type EvalDifference struct {
	Before    EvalFigures  `json:"before"`
	Now       EvalFigures  `json:"now"`
	Changed   []CaseChange `json:"changed" doc:"In the run's order, and then the removed cases."`
	Unchanged int          `json:"unchanged" doc:"How many cases pass as often as before."`
	Paired    []EvalPairs  `json:"paired,omitempty" doc:"Only if one of the two is bare: all cases, and then those of each file if there are several."`
}

// CaseChange is a case that does not pass as often as it did, or that only one of two runs has.
type CaseChange struct {
	Case       string   `json:"case"`
	Change     string   `json:"change" enum:"newly_fails,worse,newly_passes,better,added,removed,no_verdict" doc:"A case passes if all its trials do. With no_verdict, all of them ended in an error in one of the runs."`
	Before     EvalRate `json:"before"`
	Now        EvalRate `json:"now"`
	Regression bool     `json:"regression,omitempty" doc:"It passes less often than it did, or it fails and had no verdict before."`
	Task       string   `json:"task,omitempty" doc:"That of the run's first trial that failed, or else of its first."`
}

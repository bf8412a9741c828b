package policytest

import (
	"encoding/json"
	"fmt"
	"strings"

	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/ruleset"
	"callyard.dev/callyard/internal/text"
)

// Report has the results of some files.
type Report struct {
	Passed int          `json:"passed"`
	Failed int          `json:"failed"`
	Cases  []CaseResult `json:"cases"`
}

// CaseResult has the verdict on each of a case's calls.
type CaseResult struct {
	Name   string       `json:"name"`
	File   string       `json:"file"`
	Line   int          `json:"line"`
	Passed bool         `json:"passed"`
	Calls  []CallResult `json:"calls"`
}

// CallResult is what policy has said of a call, and in what that was not expected.
type CallResult struct {
	Tool     string          `json:"tool"`
	Args     json.RawMessage `json:"args"`
	Line     int             `json:"line"`
	Failures []string        `json:"failures,omitempty"`
	ruleset.Explanation
}

func (r *Report) add(result CaseResult) {
	if r.Cases = append(r.Cases, result); result.Passed {
		r.Passed++
	} else {
		r.Failed++
	}
}

// Err is nil if every case has passed.
func (r Report) Err() error {
	if r.Failed > 0 {
		return fmt.Errorf("%d of %d cases failed", r.Failed, len(r.Cases))
	}
	return nil
}

// String has a line for each case, and explains each failure.
func (r Report) String() string {
	var lines []string
	for _, c := range r.Cases {
		if c.Passed {
			lines = append(lines, fmt.Sprintf("ok    %s: %s", text.Line(c.Name), c.verdicts()))
			continue
		}
		lines = append(lines, "FAIL  "+text.Line(c.Name))
		for _, call := range c.Calls {
			for _, line := range call.explainFailures(c.File) {
				lines = append(lines, "      "+line)
			}
		}
	}
	return strings.Join(append(lines, "", fmt.Sprintf("%d passed, %d failed", r.Passed, r.Failed)), "\n")
}

// verdicts lets the reader see a case that passes for the wrong reason, such as a fact that was forgotten.
func (c CaseResult) verdicts() string {
	if len(c.Calls) == 1 {
		return c.Calls[0].Verdict.String()
	}
	actions := make([]string, len(c.Calls))
	for i, call := range c.Calls {
		if actions[i] = string(call.Verdict.Action); call.Verdict.Fault != "" {
			actions[i] += " (" + ruleset.Short(call.Verdict.Fault) + ")"
		}
	}
	return strings.Join(actions, ", ")
}

// explainFailures leaves out the rules that have no bearing on the call.
func (c CallResult) explainFailures(file string) (lines []string) {
	if c.Failures == nil {
		return nil
	}
	for _, failure := range c.Failures {
		lines = append(lines, text.Line(fmt.Sprintf("%s:%d: %s", file, c.Line, failure)))
	}
	lines = append(lines, fmt.Sprintf("%s %s: %s", ruleset.Short(c.Tool), ruleset.Short(c.Args), c.Verdict))
	for _, rule := range c.Rules {
		if rule.Status != policy.OtherTool && rule.Status != policy.OnlyDescribes {
			lines = append(lines, ruleset.RuleLines(rule)...)
		}
	}
	return lines
}

package eval

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Seconds float64    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// JUnit is the report for a CI server, with a test suite for each model. It agrees
// with the exit code: a failure that the baseline already had is shown as skipped.
func (r *Report) JUnit() string {
	var root struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, model := range r.judged() {
		suite := junitSuite{Name: caseName(model.label(), r.Suite), Tests: len(model.Cases), Output: strings.Join(Caveats(r.EvalConditions), "\n")}
		for _, c := range model.Cases {
			suite.add(c, r.Baseline != "" && !slices.ContainsFunc(r.Regressions, func(worse Regression) bool {
				return worse.Model == model.Model && worse.Case == c.Name
			}))
		}
		root.Suites = append(root.Suites, suite)
	}
	encoded, _ := xml.MarshalIndent(root, "", "  ") // every field can be encoded
	return xml.Header + string(encoded)
}

func (s *junitSuite) add(c CaseReport, noWorse bool) {
	test := junitCase{Name: c.Name, Class: s.Name}
	var millis int64
	for _, trial := range c.Trials {
		millis += int64(trial.Latency)
	}
	test.Seconds = float64(millis) / 1000
	if noted, count := c.WithRefusals(); count > 0 {
		test.Output = noted.explain()
	}
	failed, failures := c.first(Failed)
	note := &junitNote{fmt.Sprintf("failed %d of %d times", failures, len(c.Trials)), failed.explain()}
	switch errored, errors := c.first(Errored); {
	case errors > 0:
		test.Error, s.Errors = &junitNote{errored.Error, errored.explain()}, s.Errors+1
	case failures > 0 && noWorse:
		note.Message += ", and no more often than in the baseline"
		test.Skipped, s.Skipped = note, s.Skipped+1
	case failures > 0:
		test.Failure, s.Failures = note, s.Failures+1
	}
	s.Cases = append(s.Cases, test)
}

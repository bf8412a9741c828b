// Package eval measures an agent. It plays conversations against an orchestrator, and scores what the record shows.
package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/schema"
)

// Suite is a file of cases.
type Suite struct {
	Strict bool `json:"strict" doc:"Refuse the file for what would otherwise be a warning."`
	// setting holds for every case that does not say otherwise.
	setting
	Cases []Case `json:"cases"`

	name     string
	warnings []string
}

// Warnings returns what the file may not mean, each with its line.
func (s *Suite) Warnings() []string { return s.warnings }

// Case is one conversation, and what is expected of it.
type Case struct {
	Name string `json:"name"`
	setting
	Messages      []string    `json:"messages"`
	SimulatedUser *userBrief  `json:"simulated_user" doc:"A model plays the user, after any messages."`
	Expect        expectation `json:"expect"`

	// suitePeople are the suite's people, who answer as often as they are asked.
	suitePeople []person
	// leaderboard says that the case is no user's to mend, and unrunnable why it cannot be run.
	leaderboard bool
	unrunnable  error
	// tau2 is set for a task of tau2-bench.
	tau2 *tau2Criteria
	// file is set if the suite was read from several.
	file string
}

// setting is what a suite and each of its cases can set.
type setting struct {
	Agent        string               `json:"agent"`
	Instructions string               `json:"instructions"`
	MaxRounds    int                  `json:"max_rounds"`
	Tools        []api.InlineTool     `json:"tools"`
	User         string               `json:"user"`
	Tenant       string               `json:"tenant"`
	Context      json.RawMessage      `json:"context"`
	TimeZone     string               `json:"time_zone"`
	Results      []api.CannedResult   `json:"results"`
	Run          []string             `json:"run"`
	Sandbox      *bool                `json:"sandbox" doc:"The tools that the orchestrator lists under sandbox really run, on a new copy of their data for each run."`
	Totals       map[string]api.Value `json:"totals" doc:"The number at which each total starts. The default is 0."`
	People       []person             `json:"people"`
	StopAtCalls  *bool                `json:"stop_at_calls"`
}

// Load reads a suite, tasks of tau2-bench, or a file of the Berkeley Function Calling Leaderboard.
func Load(name string) (*Suite, error) {
	source, err := configfile.Read(name)
	if err != nil {
		return nil, err
	}
	if isTau2(source) {
		return readTau2(name, source)
	}
	if isBFCL(source) {
		return readBFCL(name, source)
	}
	suite := &Suite{name: name}
	// A message may well hold ${…}, and a suite has no secrets.
	file, err := configfile.Decode(name, source, suite, configfile.Verbatim)
	if err != nil {
		return nil, err
	}
	file.Strict = suite.Strict
	if suite.check(file, nil); len(suite.Cases) == 0 {
		file.Faultf(configfile.Path{"cases"}, "there are none")
	}
	named := map[string]bool{}
	for i := range suite.Cases {
		c, at := &suite.Cases[i], configfile.Path{"cases", i}
		if c.Name == "" || named[c.Name] {
			file.Faultf(at.To("name"), "each case needs a name of its own")
		}
		named[c.Name] = true
		c.check(file, at)
		if c.inherit(suite.setting); c.Agent == "" && c.Tools == nil && c.Instructions == "" {
			file.Faultf(at, "name an agent, or give instructions and tools")
		}
		if c.Expect.State != nil && !c.inSandbox() && len(c.Run) == 0 {
			file.Faultf(at.To("expect", "state"), "no tool really runs, so no state can change; set sandbox or run")
		}
	}
	suite.warnings = file.Warnings()
	return suite, file.Err()
}

// Select keeps the cases whose names match any of the globs.
func (s *Suite) Select(patterns []string) error {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(s.Cases, func(c Case) bool { return glob.Match(pattern, c.Name) }) {
			return fmt.Errorf("%s has no case whose name matches %q", s.name, pattern)
		}
	}
	s.Cases = slices.DeleteFunc(s.Cases, func(c Case) bool { return len(patterns) > 0 && !glob.Any(patterns, c.Name) })
	return nil
}

func (c *Case) check(file *configfile.File, at configfile.Path) {
	if user := c.SimulatedUser; user != nil && (strings.TrimSpace(user.Brief) == "" || user.MaxTurns < 0 || user.MaxTurns > MaxTurns) {
		file.Faultf(at.To("simulated_user"), "give a brief, and a max_turns of 1 to %d if any", MaxTurns)
	}
	if len(c.Messages) == 0 && c.SimulatedUser == nil || slices.ContainsFunc(c.Messages, func(m string) bool { return strings.TrimSpace(m) == "" }) {
		file.Faultf(at.To("messages"), "give one or more, and none that is blank")
	}
	c.setting.check(file, at)
	c.Expect.compile(file, at.To("expect"))
}

func (s setting) check(file *configfile.File, at configfile.Path) {
	for i, tool := range s.Tools {
		if !schema.Review(file.Section(at), configfile.Path{"tools", i, "parameters"}, tool.Parameters) {
			continue
		}
		if _, err := schema.NewTool(contracts.Tool{Name: tool.Name, Parameters: tool.Parameters, Effect: tool.Effect}); err != nil {
			file.Faultf(at.To("tools", i), "%v", err)
		}
	}
	for i, result := range s.Results {
		if err := result.Check(); err != nil {
			file.Faultf(at.To("results", i), "%v", err)
		}
	}
	for i, p := range s.People {
		if err := p.check(); err != nil {
			file.Faultf(at.To("people", i), "%v", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Totals)) {
		if amount, err := decimal.NewFromString(string(s.Totals[name])); err != nil || amount.IsNegative() {
			file.Faultf(at.To("totals", name), "give a number that is not negative")
		}
	}
	checkGlobs(file, at.To("run"), s.Run...)
}

func checkGlobs(file *configfile.File, at configfile.Path, patterns ...string) {
	for _, pattern := range patterns {
		if pattern == "" || !glob.Valid(pattern) {
			file.Faultf(at, "%q is not a tool's name or a glob", pattern)
		}
	}
}

func (c *Case) stopsAtCalls() bool { return c.StopAtCalls != nil && *c.StopAtCalls }

func (c *Case) inSandbox() bool { return c.Sandbox != nil && *c.Sandbox }

// inlineAgent names the agent of a case that brings its own.
const inlineAgent = "inline"

func (c *Case) newTask(model string) api.NewTask {
	return api.NewTask{
		Agent: cmp.Or(c.Agent, inlineAgent), NewMessage: api.NewMessage{Input: cmp.Or(c.Messages...)},
		Origin: api.Origin{User: c.User, Tenant: c.Tenant, Context: c.Context, TimeZone: c.TimeZone},
		Evaluation: &api.Evaluation{
			Results: c.Results, Run: c.Run, Totals: c.Totals, Model: model, Instructions: c.Instructions, MaxRounds: c.MaxRounds,
			Tools: c.Tools, InlineAgent: c.Agent == "", StopAtCalls: c.stopsAtCalls(),
		},
	}
}

// Package policytest runs a file of cases against policies and totals, with no server.
package policytest

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/ruleset"
)

// File is a file of cases.
type File struct {
	Config string `json:"config" doc:"The file that has the policies and totals: the orchestrator's, or one for apply. Its path starts from this file. Or write them here."`
	ruleset.Written
	Defaults Call   `json:"defaults" doc:"What holds for each call that does not say otherwise."`
	Cases    []Case `json:"cases"`

	name     string
	source   *configfile.File
	rules    ruleset.Set
	warnings []string
}

// Case is one call, or a sequence of calls whose totals add up.
type Case struct {
	Name string `json:"name"`
	Call
	Totals map[string]json.RawMessage `json:"totals" doc:"What each total stands at before the first call, for every key. The default is 0."`
	Expect *Expect                    `json:"expect"`
	Calls  []Step                     `json:"calls" doc:"A sequence in place of one call. What a call leaves out is as in its case."`
}

// Step is one call of a sequence.
type Step struct {
	Call
	After    configfile.Duration `json:"after" doc:"How long after the call before it this one is made."`
	NoEffect bool                `json:"no_effect" doc:"The call is then rejected or fails, which gives its amount back."`
	Expect   *Expect             `json:"expect"`
}

// Call is what policy sees of a call.
type Call struct {
	Tool      string                     `json:"tool"`
	Args      map[string]json.RawMessage `json:"args"`
	Effect    contracts.Effect           `json:"effect" enum:"read,idempotent,write" doc:"What the tool's worker declares. The default is write."`
	Playbook  *bool                      `json:"playbook" doc:"The tool is a playbook, which runs if no rule matches."`
	User      *string                    `json:"user"`
	Tenant    *string                    `json:"tenant"`
	Agent     *string                    `json:"agent" doc:"Without it, the call is one with no model."`
	Submitter *string                    `json:"submitter"`
	Context   map[string]json.RawMessage `json:"context"`
	Untrusted *bool                      `json:"untrusted" doc:"The task has read the result of an untrusted tool."`
	Origin    map[string]string          `json:"origin" doc:"Where each argument came from: bound, user, tool, untrusted or model. The default is user."`
	Facts     map[string]json.RawMessage `json:"facts" doc:"The result of each look-up, by the fact's name. A fact that is left out denies the call."`
}

// Expect is what policy must say. What it leaves out is not checked.
type Expect struct {
	Action  policy.Action `json:"action" enum:"allow,require_approval,deny" shorthand:"true"`
	Rule    string        `json:"rule" doc:"The rule that decides: its place from 0, as 2 or policies[2], or none."`
	Reason  string        `json:"reason" doc:"A part of the rule's reason, or of why the call could not be judged."`
	Role    *string       `json:"role"`
	Quorum  *int          `json:"quorum"`
	Confirm *bool         `json:"confirm"`
	Lock    *string       `json:"lock" doc:"A value that the call must hold, or an empty text for no lock."`
}

const example = `  config: %s
  cases:
    - {name: a large refund needs approval, tool: refund, args: {amount: 200}, expect: require_approval}`

// Load reads a file and the rules that it names, and reports all its faults together.
func Load(name string) (*File, error) {
	if err := refuseFileOfRules(name); err != nil {
		return nil, err
	}
	f := &File{name: name}
	var err error
	if f.source, err = configfile.Load(name, f); err != nil {
		return nil, err
	}
	if err := f.loadRules(); err != nil {
		return nil, err
	}
	f.checkCases()
	f.warnings = append(f.warnings, f.source.Warnings()...)
	return f, f.source.Err()
}

// refuseFileOfRules tells whoever gives the orchestrator's file what to write, and not which of its keys are unknown.
func refuseFileOfRules(name string) error {
	var sections map[string]json.RawMessage
	if _, err := configfile.Inspect(name, &sections); err != nil {
		return nil // the strict reading says it better
	}
	if sections["models"] == nil && sections["agents"] == nil && (sections["policies"] == nil || sections["cases"] != nil) {
		return nil
	}
	return fmt.Errorf("%s is a file of definitions, and not of cases. Write the cases in a file beside it, such as policy-test.yaml, and give that:\n\n"+example,
		name, filepath.Base(name))
}

func (f *File) loadRules() (err error) {
	written := f.Written
	written.Check(f.source)
	switch {
	case f.Config == "" && written.IsEmpty():
		f.source.Faultf(nil, "there are no rules to test; name their file, as in config: callyard.yaml, or write policies here")
	case f.Config != "" && !written.IsEmpty():
		f.source.Faultf(configfile.Path{"config"}, "names the file with the rules, so this one cannot have policies or totals too")
	}
	if err := f.source.Err(); err != nil {
		return err
	}
	if f.Config != "" {
		if written, err = f.loadConfig(); err != nil {
			return err
		}
	}
	f.Written = written
	f.rules, err = written.Compile()
	return err
}

func (f *File) loadConfig() (written ruleset.Written, err error) {
	at, name := configfile.Path{"config"}, f.Config
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(f.name), name)
	}
	if written, f.warnings, err = ruleset.Load(name); err != nil {
		f.source.Faultf(at, "the rules cannot be read")
		return written, fmt.Errorf("%w\n%w", f.source.Err(), err)
	}
	if written.Policies == nil {
		f.source.Warnf(at, "%s has no policies, so each read is allowed and all else needs approval", f.Config)
	}
	return written, nil
}

// Warnings are about the file and its rules.
func (f *File) Warnings() []string { return f.warnings }

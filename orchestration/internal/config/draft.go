package config

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

// Applicable is a file for apply: definitions, or one playbook on its own.
type Applicable struct {
	Definitions
	playbook.Playbook
}

// startOnly has the other keys of [File]. Where that allows apply, it can itself be applied.
type startOnly struct {
	Models     json.RawMessage `json:"models,omitempty"`
	Embeddings json.RawMessage `json:"embeddings,omitempty"`
	Auth       json.RawMessage `json:"auth,omitempty"`
	Audit      json.RawMessage `json:"audit,omitempty"`
	Webhooks   json.RawMessage `json:"webhooks,omitempty"`
	Slack      json.RawMessage `json:"slack,omitempty"`
	PublicURL  json.RawMessage `json:"public_url,omitempty"`
	Limits     json.RawMessage `json:"limits,omitempty"`
	Files      json.RawMessage `json:"files,omitempty"`
	Retention  json.RawMessage `json:"retention,omitempty"`
	Sandbox    json.RawMessage `json:"sandbox,omitempty"`
	AllowApply json.RawMessage `json:"allow_apply,omitempty"`

	Connections    json.RawMessage `json:"connections,omitempty"`
	ConnectionKeys json.RawMessage `json:"connection_keys,omitempty"`
}

// Draft is a file for apply that has no faults.
type Draft struct {
	Objects  []definition.Object
	Warnings []string
}

// Check reads a file as apply does, for someone who may change what it has.
func (a Applier) Check(ctx context.Context, by access.Principal, in api.Apply) (Draft, error) {
	return a.check(ctx, by, cmp.Or(in.Name, "file"), in.Content, configfile.From(func(name string) (string, bool) {
		value, set := in.Variables[name]
		return value, set
	}))
}

func (a Applier) check(ctx context.Context, by access.Principal, name, content string, expand configfile.Expander) (Draft, error) {
	var file struct {
		Applicable
		startOnly
	}
	source, err := configfile.Decode(name, content, &file, expand)
	if err != nil {
		return Draft{}, contracts.Errorf(contracts.Invalid, "%v", err)
	}
	inForce, stored, err := a.inForce(ctx)
	if err != nil {
		return Draft{}, err
	}
	source.Strict = file.Strict
	notes := a.checkStartOnly(source, file.startOnly)
	notes = append(notes, checkReferences(source, references.From(file.Applicable), a.known(ctx, inForce, stored))...)
	c := checker{source, a.File.Models}
	file.check(c)
	a.File.Slack.checkRules(source, file.Policies)
	callable := withPlaybooks(inForce, append(slices.Clone(file.Playbooks), file.Playbook))
	for i, p := range file.Playbooks {
		c.playbookTools(configfile.Path{"playbooks", i}, p, callable)
	}
	file.warnAgainstTools(source, file.Playbook, callable)
	listed := file.Playbooks
	if !reflect.ValueOf(file.Playbook).IsZero() {
		c.playbook(nil, file.Playbook, file.Playbooks)
		c.playbookTools(nil, file.Playbook, callable)
		file.Playbooks = append(file.Playbooks, file.Playbook)
	}
	objects := file.Objects()
	switch err := mayChange(by, objects); {
	case err != nil:
		return Draft{}, err
	case source.Err() != nil:
		return Draft{}, contracts.Errorf(contracts.Invalid, "%v", source.Err())
	case len(objects) == 0:
		return Draft{}, contracts.Errorf(contracts.Invalid, "the file has no agents, policies, totals, playbooks or triggers")
	}
	addSources(objects, source, listed, reflect.ValueOf(file.startOnly).IsZero())
	return Draft{objects, append(source.Warnings(), notes...)}, nil
}

func (a Applier) checkStartOnly(source *configfile.File, sections startOnly) (notes []string) {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(jsonx.Must(sections), &given)
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !a.File.AllowApply {
			source.Faultf(configfile.Path{key}, "is only for the file that the orchestrator starts on; apply takes agents, policies, totals, playbooks and triggers")
		} else if key != "allow_apply" {
			notes = append(notes, key+" is not applied; a change to it takes a restart")
		}
	}
	return notes
}

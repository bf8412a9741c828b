package console

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/authoring"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

var placeInGiven = regexp.MustCompile(`(?m)^given:(\d+): `)

func (c *console) tryDraft(r *pageRequest, v *definitionView, draft api.Apply) error {
	in := api.NewTrial{Name: draft.Name, Content: draft.Content, Variables: draft.Variables}
	if strings.TrimSpace(v.Given) != "" {
		if _, err := configfile.Decode("given", v.Given, &in.Given, configfile.Verbatim); err != nil {
			return reworded(contracts.Errorf(contracts.Invalid, "%v", err), placeInGiven, "In the dry run's data, line $1: ")
		}
	}
	trial, err := authoring.Try(r.Context(), c.Definitions, r.viewer.Principal, in)
	if err == nil {
		v.Trial = &trial
	}
	return err
}

// draftSteps returns what can be drawn of a draft, whatever faults it has, or nil.
func draftSteps(source string) *playbook.Playbook {
	var file config.Applicable
	_ = json.Unmarshal(configfile.AsWritten(source), &file) // a value of the wrong type is left out
	if len(file.Playbooks) == 1 {
		file.Playbook = file.Playbooks[0]
	}
	if len(file.Steps) == 0 || len(file.Steps) > maxDrawnSteps {
		return nil
	}
	return &file.Playbook
}

const maxDrawnSteps = 200

var blankOfType = map[string]string{"number": "0", "integer": "0", "boolean": "false", "array": "[]", "object": "{}"}

// firstGiven is the data of a dry run, for its author to fill in.
func firstGiven(p *playbook.Playbook) string {
	var out strings.Builder
	out.WriteString("input:\n")
	properties := contentAs[struct{ Properties json.RawMessage }](p.Input).Properties
	types := contentAs[map[string]struct{ Type string }](properties)
	for _, input := range fieldsOf(properties) {
		blank, known := blankOfType[types[input.Name].Type]
		if !known {
			blank = `""`
		}
		key, _ := configfile.Encode(jsonx.Must(input.Name))
		fmt.Fprintf(&out, "  %s: %s\n", strings.TrimSpace(key), blank)
	}
	out.WriteString("results:\n")
	for _, step := range p.Steps {
		blank := `""`
		if step.ID == "" {
			continue
		} else if step.Call != "" {
			blank = "{}"
		}
		fmt.Fprintf(&out, "  %s: %s\n", step.ID, blank)
	}
	out.WriteString("errors:  # STEP: why\n")
	return out.String()
}

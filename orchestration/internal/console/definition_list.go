package console

import (
	"cmp"
	"encoding/json"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

type definitionGroup struct {
	definitionKind
	Rows   []definitionRow
	MayAdd bool
}

type definitionRow struct {
	api.Definition
	Summary string
}

func (c *console) definitionList(r *pageRequest) error {
	applied, err := c.Query.Applied(r.Context())
	if err != nil {
		return err
	}
	inForce, err := c.Query.InForce(r.Context())
	if err != nil {
		return err
	}
	var groups []definitionGroup
	for _, kind := range definitionKinds {
		group := definitionGroup{definitionKind: kind}
		for _, d := range applied {
			if version := inForce.Find(kind.Kind, d.Name); d.Kind == string(kind.Kind) && version != nil {
				group.Rows = append(group.Rows, definitionRow{d, summaryOfDefinition(kind.Kind, version.Source)})
			}
		}
		group.MayAdd = r.viewer.Needs(kind.right()) == nil && (kind.Kind != definition.KindPolicy || group.Rows == nil)
		groups = append(groups, group)
	}
	return r.render("definitions", "Definitions", groups)
}

// contentAs reads a definition that was checked before it was stored.
func contentAs[T any](content json.RawMessage) (value T) {
	_ = json.Unmarshal(content, &value)
	return value
}

func summaryOfDefinition(kind definition.Kind, content json.RawMessage) string {
	switch kind {
	case definition.KindAgent:
		agent := contentAs[definition.Agent](content)
		return cmp.Or(agent.Description, "Model "+agent.Model+", with "+cmp.Or(strings.Join(agent.Tools, ", "), "no tools"))
	case definition.KindPolicy:
		if rules := len(contentAs[[]json.RawMessage](content)); rules != 1 {
			return count(int64(rules)) + " rules"
		}
		return "1 rule"
	case definition.KindTotal:
		total := contentAs[policy.Total](content)
		return "Adds up " + cmp.Or(total.Sum, "the calls") + " of " + strings.Join(total.Tools, ", ")
	case definition.KindTrigger:
		on, does := contentAs[trigger.Trigger](content).Describe()
		return on + ": " + does
	}
	return contentAs[playbook.Playbook](content).Description
}

package console

import (
	"cmp"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

func (c *console) decide(v *visit) error {
	decision, err := decisionOf(v)
	if err != nil {
		return err
	}
	standing, err := c.Tasks.Decide(v.Context(), v.viewer.Principal, v.PathValue("id"), decision)
	if err != nil {
		return err
	}
	switch v.field("from") {
	case "inbox":
		return v.redirect("/?decided=" + standing.ID)
	case "task":
		return v.redirect("/tasks/" + standing.Task)
	}
	return v.redirect("/requests/" + standing.ID)
}

// decisionOf reads only the fields that belong to the button that was pressed.
func decisionOf(v *visit) (api.Decision, error) {
	decision := api.Decision{
		Decision: api.Choice(v.field("decision")), Comment: strings.TrimSpace(v.field("comment")),
		Answer: cmp.Or(v.field("choice"), strings.TrimSpace(v.field("answer"))),
	}
	switch decision.Decision {
	case "edit":
		arguments, err := objectOf(v, "arguments")
		if err == nil && arguments == nil {
			err = contracts.Errorf(contracts.Invalid, "the arguments are empty")
		}
		decision.Decision, decision.Arguments = api.Approve, arguments
		return decision, err
	case api.SettleSucceeded:
		if result := strings.TrimSpace(v.field("result")); result != "" {
			decision.Result = jsonx.FromOutput([]byte(result))
		}
	}
	return decision, nil
}

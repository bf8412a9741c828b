package console

import (
	"cmp"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

func (c *console) decide(r *pageRequest) error {
	decision, err := decisionOf(r)
	if decision.Decision == "form" {
		decision, err = c.filledForm(r)
	}
	if err != nil {
		return err
	}
	standing, err := c.Tasks.Decide(r.Context(), r.viewer.Principal, r.PathValue("id"), decision)
	if err != nil {
		return err
	}
	switch r.field("from") {
	case "inbox":
		return r.redirect("/?decided=" + standing.ID)
	case "task":
		return r.redirect("/tasks/" + standing.Task)
	}
	return r.redirect("/requests/" + standing.ID)
}

// decisionOf reads only the fields that belong to the button that was pressed.
func decisionOf(r *pageRequest) (api.Decision, error) {
	decision := api.Decision{
		Decision: api.Choice(r.field("decision")), Comment: strings.TrimSpace(r.field("comment")),
		Answer: cmp.Or(r.field("choice"), strings.TrimSpace(r.field("answer"))),
	}
	switch decision.Decision {
	case "edit":
		arguments, err := objectOf(r, "arguments")
		if err == nil && arguments == nil {
			err = contracts.Errorf(contracts.Invalid, "the arguments are empty")
		}
		decision.Decision, decision.Arguments = api.Approve, arguments
		return decision, err
	case api.SettleSucceeded:
		if result := strings.TrimSpace(r.field("result")); result != "" {
			decision.Result = jsonx.FromOutput([]byte(result))
		}
	}
	return decision, nil
}

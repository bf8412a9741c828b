package console

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/schemaform"
)

func (c *console) decide(r *pageRequest) error {
	shown, err := c.cardFor(r, r.PathValue("id"), r.field("from"))
	if err != nil {
		return err
	}
	decision, err := decisionOf(r, shown)
	if _, hasFaults := errors.AsType[*schemaform.Refusal](err); hasFaults && !r.byScript() {
		shown.Faulty, shown.Comment, shown.Back = true, decision.Comment, r.field("back")
		return r.renderAs(http.StatusUnprocessableEntity, "request", "Request", shown)
	} else if err != nil {
		return err
	}
	standing, err := c.Tasks.Decide(r.Context(), r.viewer.Principal, shown.ID, decision)
	if err != nil {
		return err
	}
	switch shown.From {
	case "inbox":
		return r.redirect(inboxPlaceOf(r.field("back")).With("decided", shown.ID) + "#" + shown.ID)
	case "task":
		return r.redirect("/tasks/" + standing.Task)
	}
	return r.redirect("/requests/" + standing.ID)
}

// decisionOf reads only the fields that belong to the button that was pressed.
func decisionOf(r *pageRequest, shown card) (decision api.Decision, err error) {
	decision = api.Decision{
		Decision: api.Choice(r.field("decision")), Comment: strings.TrimSpace(r.field("comment")),
		Answer: cmp.Or(r.field("choice"), strings.TrimSpace(r.field("answer"))),
	}
	switch decision.Decision {
	case "edit":
		decision.Decision = api.Approve
		decision.Arguments, err = editedArguments(r, shown)
	case "form":
		content := json.RawMessage("{}")
		if shown.Form != nil {
			content, err = shown.Form.Read(r.PostForm)
		}
		decision.Decision, decision.Answer = api.GiveAnswer, string(content)
	case api.Close:
		if decision.Answer == "" && shown.Kind == api.KindHandoff && shown.Status == api.Open && shown.Barred == "" {
			err = contracts.Errorf(contracts.Invalid, "write an answer before you close it, so that whoever asked learns why")
		}
	case api.SettleSucceeded:
		if result := strings.TrimSpace(r.field("result")); result != "" {
			decision.Result = jsonx.TypedOrText(result)
		}
	}
	return decision, err
}

func editedArguments(r *pageRequest, shown card) (json.RawMessage, error) {
	switch {
	case r.PostForm.Has("arguments"): // from a page that an earlier release has served
		arguments, err := objectOf(r, "arguments")
		if err == nil && arguments == nil {
			err = contracts.Errorf(contracts.Invalid, "the arguments are empty")
		}
		return arguments, err
	case shown.Form != nil && !shown.Form.WasSent(r.PostForm):
		return nil, contracts.Errorf(contracts.Invalid, "no argument was sent; approve the call as it is, or reload the page")
	case shown.Form != nil:
		return shown.Form.Read(r.PostForm)
	case shown.Choosable():
		return nil, contracts.Errorf(contracts.Denied, "this call's arguments may not be edited; approve or reject it as it is")
	}
	return shown.Arguments, nil // deciding says what is wrong
}

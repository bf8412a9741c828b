package console

import (
	"errors"
	"net/http"
	"regexp"
	"strconv"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/authoring"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/httpkit"
)

// A fault begins with a file's name and a line. A draft has only the line, and a stored version has neither.
const draftName = "the editor's text"

var (
	placeInDraft   = regexp.MustCompile(`(?m)^` + draftName + `:(\d+): `)
	unsetVariable  = regexp.MustCompile(`the (?:environment )?variable (\w+) is not set.*`)
	placeInVersion = regexp.MustCompile(`(?m)^version \d+:\d+: `)
)

func reworded(err error, place *regexp.Regexp, as string) error {
	if refusal, ok := errors.AsType[*contracts.Error](err); ok {
		return &contracts.Error{Code: refusal.Code, Message: place.ReplaceAllString(refusal.Message, as)}
	}
	return err
}

// edit takes the editor's form. Unless that is saved, the answer is the page with the draft in it, so that no refusal loses the text.
func (c *console) edit(r *pageRequest) error {
	kind, err := r.kindToChange()
	switch {
	case err != nil:
		return err
	case r.field("action") == "hints":
		return c.hints(r, kind)
	case r.field("action") == "draw":
		return r.render("drawing", "", definitionView{}.drawn(r.field("source")))
	}
	v := newDefinition(kind)
	if name := r.field("name"); name != "" {
		if v, err = c.openDefinition(r, kind, name, nil); err != nil {
			return err
		}
	}
	v.Source, v.Given = r.field("source"), r.field("given")
	v.BasedOn, _ = strconv.Atoi(r.field("based_on")) // with none, any revision is one that its author has not seen
	v.Review.Editing = true
	if kind.IsPlaybook() {
		v.Steps = draftSteps(v.Source)
	}
	draft := api.Apply{Name: draftName, Content: v.Source, Variables: config.VariablesOf(v.revision(v.BasedOn))}
	if r.field("action") == "try" {
		err = c.tryDraft(r, &v, draft)
	} else {
		err = c.saveDraft(r, &v, draft)
	}
	err = reworded(err, unsetVariable, "the editor has no value for $1; write the value itself, or write $$$${$1} for the text $${$1}")
	refusal, refused := errors.AsType[*contracts.Error](reworded(err, placeInDraft, "Line $1: "))
	switch {
	case refused:
		v.Review.Tone, v.Review.Message = "bad", r.viewer.sentence(refusal.Message)
		return r.showDefinition(httpkit.Status(refusal.Code), v)
	case err != nil:
		return err
	case v.JustApplied:
		return r.showApplied(v.Link())
	}
	return r.showDefinition(http.StatusOK, v)
}

// hints takes the text in two parts, between which the caret is.
func (c *console) hints(r *pageRequest, kind definitionKind) error {
	inForce, err := c.Query.InForce(r.Context())
	if err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "application/json")
	_, _ = r.w.Write(jsonx.Must(authoring.HintsAt(inForce, kind.Kind, r.field("before"), r.field("after"))))
	return nil
}

package console

import (
	"errors"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
	"callyard.dev/callyard/orchestration/internal/schemaform"
)

// card is a request as one viewer sees it.
type card struct {
	api.Request
	query.RequestContext
	MayOpenTask bool
	// Agent is that of the context, which a request of an earlier release has too.
	Agent string
	// Barred is that of the context, in words for this viewer.
	Barred string
	// NoRetry says why an unknown outcome cannot be run again now.
	NoRetry string
	// From is the kind of page that it is on, and that a decision returns to. Back is its place in the inbox.
	From, Back, CSRF string
	// Form has the arguments if the viewer may edit them, or the fields of a tool's question.
	Form *schemaform.Form
	// Faulty says that Form has been sent and has faults. Comment was sent with it.
	Faulty  bool
	Comment string
	// Successor is the request with the edited arguments, on a receipt.
	Successor *card
}

// allowsEdits reads a request's editable arguments: nil means all, and an empty list none.
func allowsEdits(editable []string) bool { return editable == nil || len(editable) > 0 }

// takesAnswer tells a question or a handoff from a request about a call's arguments.
func takesAnswer(kind api.RequestKind) bool {
	return kind == api.KindQuestion || kind == api.KindHandoff
}

func (c card) takesConsent() bool {
	return c.Kind == api.KindApproval || c.Kind == api.KindConfirmation
}

// Choosable reports whether the viewer could decide it together with others.
func (c card) Choosable() bool {
	return c.takesConsent() && c.Status == api.Open && c.Barred == "" && !c.Voted
}

func (c *console) cardOf(r *pageRequest, request api.Request, from string) (card, error) {
	about, err := c.Query.ContextOf(r.Context(), request, r.viewer.Principal)
	if err == nil {
		request, err = c.Query.Explained(r.Context(), r.viewer.Principal, request)
	}
	shown := card{
		Request: request, RequestContext: about, Agent: about.Agent, From: from, CSRF: r.viewer.CSRF, MayOpenTask: c.may(r, access.ReadTasks, request.Task),
	}
	if request.Agent != "" {
		shown.Agent = request.Agent
	}
	if about.Barred != nil {
		shown.Barred = r.viewer.sentence(messageOf(about.Barred))
	}
	if why := about.Refusals[api.SettleRetry]; why != "" {
		shown.NoRetry = r.viewer.sentence(why)
	}
	// Its workflow may be late in closing it.
	if request.Status == api.Open && !request.ExpiresAt.IsZero() && time.Now().After(request.ExpiresAt) {
		shown.Status = api.Expired
	}
	switch {
	case err != nil || shown.Status != api.Open || shown.Barred != "" || shown.Erased || from == "several":
	case request.ToolQuestion != nil:
		shown.Form = questionForm(request)
	case shown.takesConsent() && allowsEdits(request.Editable):
		schema, bound, err := c.Query.ParametersOf(r.Context(), request)
		if form := schemaform.New(schema, request.Arguments, schemaform.Options{ID: request.ID, Bound: bound, Editable: request.Editable}); form.Root.TakesInput() {
			shown.Form = form
		}
		return shown, err
	}
	return shown, err
}

func (c *console) cardsOf(r *pageRequest, requests []api.Request, from string) (cards []card, _ error) {
	for _, request := range requests {
		switch shown, err := c.cardOf(r, request, from); {
		case err == nil:
			cards = append(cards, shown)
		case !errors.Is(err, contracts.NotFound): // it may have been erased just now
			return nil, err
		}
	}
	return cards, nil
}

func (c *console) cardFor(r *pageRequest, id, from string) (card, error) {
	request, err := c.Query.RequestFor(r.Context(), r.viewer.Principal, id)
	if err != nil {
		return card{}, err
	}
	return c.cardOf(r, request, from)
}

func (c *console) requestPage(r *pageRequest) error {
	shown, err := c.cardFor(r, r.PathValue("id"), "request")
	if err != nil {
		return err
	}
	return r.render("request", "Request", shown)
}

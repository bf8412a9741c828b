package console

import (
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

// card is a request as one viewer sees it.
type card struct {
	api.Request
	query.RequestContext
	MayOpenTask bool
	// Barred is that of the context, in words for this viewer.
	Barred string
	// NoRetry says why an unknown outcome cannot be run again now.
	NoRetry string
	// From is the kind of page that it is on, and that a decision returns to.
	From, CSRF string
}

// allowsEdits reads a request's editable arguments: nil means all, and an empty list none.
func allowsEdits(editable []string) bool { return editable == nil || len(editable) > 0 }

// takesAnswer tells a question or a handoff from a request about a call's arguments.
func takesAnswer(kind api.RequestKind) bool {
	return kind == api.KindQuestion || kind == api.KindHandoff
}

func (c *console) cardOf(r *pageRequest, request api.Request, from string) (card, error) {
	about, err := c.Query.ContextOf(r.Context(), request, r.viewer.Principal)
	shown := card{
		Request: request, RequestContext: about, From: from, CSRF: r.viewer.CSRF, MayOpenTask: c.may(r, access.ReadTasks, request.Task),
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
	return shown, err
}

func (c *console) cardsOf(r *pageRequest, requests []api.Request, from string) (cards []card, err error) {
	cards = make([]card, len(requests))
	for i, request := range requests {
		if cards[i], err = c.cardOf(r, request, from); err != nil {
			return nil, err
		}
	}
	return cards, nil
}

// home is the inbox, or else the first section that the viewer may open.
func (c *console) home(r *pageRequest) error {
	if open := r.sections(); len(open) > 0 && open[0].Path != "/" {
		return r.redirect(open[0].Path)
	}
	if err := r.viewer.Needs(access.ReadRequests); err != nil {
		return err
	}
	return c.inbox(r)
}

type inboxView struct {
	Cards        []card
	All, Decides bool
	Others       int
	ManyOthers   bool
	Decided      *api.Request
	// First links to the first page, if this is a later one.
	First, Next string
}

func (c *console) inbox(r *pageRequest) (err error) {
	view := inboxView{Decides: r.viewer.Needs(access.Decide, access.Answer) == nil}
	view.All = r.query("show") == "all" || !view.Decides
	if id := r.query("decided"); id != "" {
		if decided, err := c.Query.RequestFor(r.Context(), r.viewer.Principal, id); err == nil && len(decided.Votes)+len(decided.Replaces) > 0 {
			view.Decided = &decided
		}
	}
	var inbox query.Inbox
	page, first := query.Page{Cursor: r.query("cursor"), Limit: pageSize}, "/"
	if view.All {
		inbox.List, err = c.Query.Requests(r.Context(), query.OpenTo(r.viewer.Principal), page)
		first = "/?show=all"
	} else {
		inbox, err = c.Query.Inbox(r.Context(), r.viewer.Principal, page)
	}
	if err != nil {
		return err
	}
	if view.Cards, err = c.cardsOf(r, inbox.Items, "inbox"); err != nil {
		return err
	}
	if page.Cursor != "" {
		view.First = first
	}
	view.Others, view.ManyOthers, view.Next = inbox.Others, inbox.ManyOthers, r.withQuery("cursor", inbox.Next)
	return r.render("inbox", "Inbox", view)
}

func (c *console) requestPage(r *pageRequest) error {
	request, err := c.Query.RequestFor(r.Context(), r.viewer.Principal, r.PathValue("id"))
	if err != nil {
		return err
	}
	shown, err := c.cardOf(r, request, "request")
	if err != nil {
		return err
	}
	return r.render("request", "Request", shown)
}

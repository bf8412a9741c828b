package console

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

// home is the inbox, or else the first section that the viewer may open. An editor comes for the definitions.
func (c *console) home(r *pageRequest) error {
	if open := r.sections(); len(open) > 0 && open[0].Path != "/" {
		if open[0].Path == "/tools" && r.viewer.Needs(access.EditPlaybooks) == nil {
			return r.redirect("/definitions")
		}
		return r.redirect(open[0].Path)
	}
	if err := r.viewer.Needs(access.ReadRequests); err != nil {
		return err
	}
	return c.inbox(r)
}

// inboxPlace is a page of the inbox with its filters, which a decision returns to.
type inboxPlace url.Values

func inboxPlaceOf(rawQuery string) inboxPlace {
	all, _ := url.ParseQuery(rawQuery) // what cannot be read is left out
	place := inboxPlace{}
	for _, name := range []string{"show", "tool", "agent", "kind", "cursor"} {
		if value := strings.TrimSpace(all.Get(name)); value != "" {
			place[name] = []string{value}
		}
	}
	return place
}

// Get returns one of its parameters.
func (p inboxPlace) Get(name string) string { return url.Values(p).Get(name) }

// Query is what [inboxPlaceOf] reads.
func (p inboxPlace) Query() string { return url.Values(p).Encode() }

// With is its address with some parameters changed. It takes their names and values in turn.
func (p inboxPlace) With(changes ...string) string {
	changed := url.Values(maps.Clone(p))
	for change := range slices.Chunk(changes, 2) {
		if changed.Set(change[0], change[1]); change[1] == "" {
			changed.Del(change[0])
		}
	}
	return (&url.URL{Path: "/", RawQuery: changed.Encode()}).String()
}

type inboxView struct {
	Cards                  []card
	Place                  inboxPlace
	All, Decides, Filtered bool
	// Tools and Agents are those on this page, as suggestions for the filter.
	Tools, Agents []string
	Kinds         []api.RequestKind
	// Waiting counts the cards but for the one that has just been decided.
	Waiting    int
	Others     int
	ManyOthers bool
	Next       string
}

func (c *console) inbox(r *pageRequest) (err error) {
	place := inboxPlaceOf(r.URL.RawQuery)
	only := query.RequestFilter{Tool: place.Get("tool"), Agent: place.Get("agent"), Kind: place.Get("kind")}
	view := inboxView{
		Place: place, Decides: r.viewer.Needs(access.Decide, access.Answer) == nil, Filtered: only.Tool+only.Agent+only.Kind != "",
		Kinds: []api.RequestKind{api.KindApproval, api.KindConfirmation, api.KindQuestion, api.KindHandoff, api.KindOutcome, api.KindConnection},
	}
	view.All = place.Get("show") == "all" || !view.Decides
	var inbox query.Inbox
	if page := (query.Page{Cursor: place.Get("cursor"), Limit: pageSize}); view.All {
		inbox.List, err = c.Query.Requests(r.Context(), query.OpenTo(r.viewer.Principal, only), page)
	} else {
		inbox, err = c.Query.Inbox(r.Context(), r.viewer.Principal, only, page)
	}
	if err != nil {
		return err
	}
	if view.Cards, err = c.cardsOf(r, inbox.Items, "inbox"); err != nil {
		return err
	}
	view.Waiting, view.Others, view.ManyOthers = len(view.Cards), inbox.Others, inbox.ManyOthers
	if inbox.Next != "" {
		view.Next = place.With("cursor", inbox.Next)
	}
	for i, shown := range view.Cards {
		view.Cards[i].Back, view.Tools, view.Agents = place.Query(), append(view.Tools, shown.Tool), append(view.Agents, shown.Agent)
	}
	view.Tools, view.Agents = distinct(view.Tools), distinct(view.Agents)
	view.Cards = c.withDecided(r, view.Cards)
	return r.render("inbox", "Inbox", view)
}

func distinct(names []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

// withDecided puts a receipt where the request that has just been decided stood.
func (c *console) withDecided(r *pageRequest, cards []card) []card {
	id := r.query("decided")
	at, listed := slices.BinarySearchFunc(cards, id, func(shown card, id string) int { return strings.Compare(shown.ID, id) })
	if id == "" || listed {
		return cards
	}
	decided, err := c.cardFor(r, id, "receipt")
	if err != nil || len(decided.Votes) == 0 && decided.Status != api.Edited {
		return cards
	}
	if decided.Status == api.Edited && decided.Next != "" {
		if next, err := c.cardFor(r, decided.Next, "receipt"); err == nil {
			decided.Successor = &next
		}
	}
	return slices.Insert(cards, at, decided)
}

package console

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// severalView lists the requests that are about to be decided together or, with Decided, have been.
type severalView struct {
	Rows []severalRow
	// Chosen are those that the buttons decide, or that the viewer's vote is on.
	Chosen  []string
	Decided api.Choice
	Place   inboxPlace
}

type severalRow struct {
	ID string
	// Card is nil for a request that the viewer cannot find.
	Card *card
	// Skipped says why it is not among the chosen.
	Skipped string
}

func (c *console) severalPage(r *pageRequest) error {
	view := severalView{Decided: api.Choice(r.query("decided")), Place: inboxPlaceOf(r.query("back"))}
	ids := distinct(r.URL.Query()["id"])
	if len(ids) > api.MaxDecidedAtOnce {
		return contracts.Errorf(contracts.Invalid, "up to %d requests can be decided together, and these are %d", api.MaxDecidedAtOnce, len(ids))
	}
	for _, id := range ids {
		row := severalRow{ID: id, Skipped: "There is no such request."}
		if shown, err := c.cardFor(r, id, "several"); err == nil {
			row.Card, row.Skipped = &shown, whySkipped(r, shown, view.Decided)
		} else if !errors.Is(err, contracts.NotFound) {
			return err
		}
		if view.Rows = append(view.Rows, row); row.Skipped == "" {
			view.Chosen = append(view.Chosen, id)
		}
	}
	return r.render("decisions", "Decide together", view)
}

// whySkipped goes by the record, so a page of results is true whatever its address says.
func whySkipped(r *pageRequest, shown card, decided api.Choice) string {
	switch {
	case decided != "" && slices.ContainsFunc(shown.Votes, func(vote api.Vote) bool { return vote.Decision == decided && r.viewer.MayBe(vote.By) }):
		return ""
	case shown.Status == api.Edited:
		return "Its arguments were edited meanwhile."
	case shown.Status != api.Open:
		return "It was " + string(shown.Status) + " meanwhile."
	case shown.Barred != "":
		return shown.Barred
	case !shown.takesConsent():
		return "Only approvals and confirmations are decided together."
	case decided != "":
		return "Your vote was not recorded. Try it by itself."
	case shown.Voted:
		return "You have voted on it already."
	}
	return ""
}

func (c *console) decideSeveral(r *pageRequest) error {
	decisions := api.Decisions{Requests: r.PostForm["id"], Decision: api.Choice(r.field("decision")), Comment: strings.TrimSpace(r.field("comment"))}
	if _, err := c.Tasks.DecideSeveral(r.Context(), r.viewer.Principal, decisions); err != nil {
		return err
	}
	return r.redirect("/decisions?" + url.Values{"id": decisions.Requests, "decided": {string(decisions.Decision)}, "back": {r.field("back")}}.Encode())
}

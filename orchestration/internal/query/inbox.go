package query

import (
	"context"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Inbox is one page of the open requests that a principal may decide and has not voted on, oldest first.
type Inbox struct {
	api.List[api.Request]
	// Others counts the open requests that the principal may read, and that this page passes over.
	Others int
	// ManyOthers says that there are more than that.
	ManyOthers bool
}

// OpenTo narrows a filter to the open requests that a principal may read.
func OpenTo(by access.Principal, only RequestFilter) RequestFilter {
	only.Status, only.Submitters = string(api.Open), by.OnlySubmitters(access.ReadRequests)
	return only
}

// A page costs no more than this, however many requests wait.
const mostLookedAt, mostOthers = 2000, 1000

// Inbox passes over the requests that the principal may not decide. After very many, it ends the page short.
func (s *Service) Inbox(ctx context.Context, by access.Principal, only RequestFilter, page Page) (inbox Inbox, err error) {
	// Most first reads fill the page.
	for cursor, batch, read := page.Cursor, page.Limit+1, 0; read < mostLookedAt && len(inbox.Items) <= page.Limit; read, batch = read+batch, 200 {
		candidates, err := s.record.Candidates(ctx, OpenTo(by, only), kindsFor(by, only.Kind), by.OnlyRoles(), Page{Cursor: cursor, Limit: batch})
		if err != nil {
			return inbox, err
		}
		for _, c := range candidates.Items {
			if lifecycle.MayDecide(by, c.Request, state.Task{Submitter: c.Submitter, User: c.User}) == nil && !lifecycle.HasVoted(by, c.Request) {
				inbox.Items = append(inbox.Items, c.Request)
			}
		}
		if cursor, inbox.Next = candidates.Next, candidates.Next; cursor == "" {
			break
		}
	}
	if len(inbox.Items) > page.Limit {
		inbox.Items, inbox.Next = inbox.Items[:page.Limit], inbox.Items[page.Limit-1].ID
	}
	open, err := s.record.CountRequests(ctx, OpenTo(by, only), page.Cursor, inbox.Next, len(inbox.Items)+mostOthers+1)
	others := max(0, open-len(inbox.Items))
	inbox.Others, inbox.ManyOthers = min(others, mostOthers), others > mostOthers
	return inbox, err
}

func kindsFor(by access.Principal, only string) (kinds []string) {
	for _, kind := range []api.RequestKind{api.KindApproval, api.KindConfirmation, api.KindQuestion, api.KindHandoff, api.KindOutcome, api.KindConnection} {
		right := access.Decide
		if state.IsForUser(kind) {
			right = access.Answer
		}
		if by.Reach(right) != access.None && (only == "" || only == string(kind)) {
			kinds = append(kinds, string(kind))
		}
	}
	return kinds
}

package record

import (
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/state"
)

func addRequest(tx *draft, request api.Request) api.Request {
	request.ID, request.Task, request.Status, request.Arguments = NewID("req"), tx.Task.ID, api.Open, []byte("{}")
	tx.changes.Requests = append(tx.changes.Requests, request)
	return request
}

func openRequestsAreCounted(f fixture) {
	var first, second, question api.Request
	task := f.create(state.Task{}, func(tx *draft) {
		addRequest(tx, api.Request{Kind: api.KindApproval, Played: true})
		first, second = addRequest(tx, api.Request{Kind: api.KindApproval}), addRequest(tx, api.Request{Kind: api.KindApproval})
		question = addRequest(tx, api.Request{Kind: api.KindQuestion})
	})
	expect := func(want map[api.RequestKind]OpenRequests) {
		assert.Equal(f, want, must(f.Stats(f.Context())).Requests)
		require.NoError(f, f.AddUpRequestCounts(f.Context()))
		assert.Equal(f, want, must(f.Stats(f.Context())).Requests)
		assert.Len(f, must(all(f.Context(), f.Reader, column[string], "SELECT kind FROM open_request_counts")), 2)
	}
	expect(map[api.RequestKind]OpenRequests{api.KindApproval: {2, first}, api.KindQuestion: {1, question}})
	first.Status = api.Withdrawn
	for range 2 {
		require.NoError(f, f.Update(f.Context(), task, writing(func(tx *draft) { tx.changes.Requests = []api.Request{first, second} })))
		expect(map[api.RequestKind]OpenRequests{api.KindApproval: {1, second}, api.KindQuestion: {1, question}})
	}
	require.NoError(f, f.write(f.Context(), "DELETE FROM tasks"))
	f.create(state.Task{}, func(tx *draft) { first = addRequest(tx, api.Request{Kind: api.KindApproval}) })
	expect(map[api.RequestKind]OpenRequests{api.KindApproval: {1, first}})
}

func candidatesComeInOrder(f fixture) {
	var want []string
	for _, submitter := range []string{"app", "other", "app"} {
		f.create(state.Task{Submitter: submitter}, func(tx *draft) {
			for _, role := range []string{"lead", "", "legal"} {
				for _, kind := range []api.RequestKind{api.KindOutcome, api.KindQuestion, api.KindApproval} {
					if id := addRequest(tx, api.Request{Kind: kind, Deciders: api.Deciders{Role: role}}).ID; submitter == "app" && role != "legal" && kind != api.KindQuestion {
						want = append(want, id)
					}
				}
			}
		})
	}
	for _, roles := range [][]string{{"lead"}, append(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), "lead")} {
		var got []string
		for page := (Page{Limit: 3}); ; {
			list := must(f.Candidates(f.Context(), RequestFilter{Submitters: []string{"app"}}, []string{"approval", "outcome"}, roles, page))
			for _, c := range list.Items {
				got = append(got, c.ID)
			}
			if page.Cursor = list.Next; list.Next == "" {
				break
			}
		}
		assert.Equal(f, want, got)
	}
	assert.Equal(f, 5, must(f.CountRequests(f.Context(), RequestFilter{}, "", "", 5)))
}

func earlierRequestsGetTheirFilters(f fixture) {
	var open, closed api.Request
	task := f.create(state.Task{Agent: "support"}, func(tx *draft) {
		open, closed = addRequest(tx, api.Request{Tool: "refund"}), addRequest(tx, api.Request{Tool: "refund"})
	})
	closed.Status = api.Rejected
	require.NoError(f, f.Update(f.Context(), task, writing(func(tx *draft) { tx.changes.Requests = []api.Request{closed} })))
	require.NoError(f, f.write(f.Context(), "UPDATE requests SET tool = NULL, agent = NULL"))
	for _, want := range [][]api.Request{{open}, {open, closed}, {open, closed}} {
		require.NoError(f, f.FillRequestFilters(f.Context()))
		assert.Equal(f, want, must(f.Requests(f.Context(), RequestFilter{Tool: "refund", Agent: "support"}, Page{Limit: 5})).Items)
	}
}

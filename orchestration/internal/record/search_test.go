package record

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// searchAll has no time for a page, so each looks at as little as it can.
func (f fixture) searchAll(ctx context.Context, among TaskFilter, by Search) (ids []string, pages int) {
	for cursor := ""; pages == 0 || cursor != ""; pages++ {
		list := must(f.SearchTasks(ctx, among, by, Page{Cursor: cursor, Limit: 50}, 0))
		for _, task := range list.Items {
			ids = append(ids, task.ID)
		}
		cursor = list.Next
	}
	return ids, pages
}

func saying(events ...api.EventData) func(*draft) {
	return func(tx *draft) {
		for _, data := range events {
			tx.Append(api.Event{Data: data})
		}
	}
}

func wordsArePlainText(f fixture) {
	signs := f.create(state.Task{User: "100%_O'Neil"}, saying(&api.Message{Text: `50% off a_b, "quoted" it's C:\temp <b>`}))
	foreign := f.create(state.Task{User: "Ирина"}, saying(&api.Message{Text: "Возврат ΟΔΟΣ Müller 退款申请\nnext"}))
	called := f.create(state.Task{User: "ada@example.com"}, saying(
		&api.CallProposed{Tool: "refund", Arguments: json.RawMessage(`{"order":4711,"to":[{"name":"Ren\u00e9"}]}`)},
		&api.CallResult{Result: json.RawMessage(`{"at":"x\/y"}`)}, &api.DecisionMade{Comment: "too much"},
		&api.CallSettled{Error: contracts.Errorf(contracts.Invalid, "declined")}, &api.Answer{Output: json.RawMessage(`"Sorry"`)},
	))
	for by, want := range map[Search][]string{
		{Text: "%"}: {signs}, {Text: "_"}: {signs}, {Text: `"QUOTED"`}: {signs}, {Text: "it's"}: {signs}, {Text: `c:\t`}: {signs}, {Text: "<b>"}: {signs},
		{Text: "5%f"}: nil, {Text: "h_llo"}: nil, {Text: "\x00"}: nil, {Text: "\xff"}: nil,
		{Text: "возврат"}: {foreign}, {Text: "οδος"}: {foreign}, {Text: "MÜLL"}: {foreign}, {Text: "退款"}: {foreign}, {Text: "nnext"}: nil,
		{Text: "471"}: {called}, {Text: "rené"}: {called}, {Text: "x/y"}: {called}, {Text: "sorry much  declined hello"}: {called},
		{Text: "sorry müller"}: nil, {Text: "order"}: nil, {Text: "text"}: nil, {Text: "HELLO"}: {called, foreign, signs},
		{UserPart: "%_o'"}: {signs}, {UserPart: "ирИ"}: {foreign}, {UserPart: "@EXAMPLE"}: {called}, {UserPart: "ada", Text: "50%"}: nil,
		{Tool: "\x00"}: nil,
	} {
		found, _ := f.searchAll(f.Context(), TaskFilter{}, by)
		assert.Equal(f, want, found, "%+q", by)
	}

	var many strings.Builder
	for i := range maxWords + 1 {
		fmt.Fprint(&many, i, " ")
	}
	_, err := f.SearchTasks(f.Context(), TaskFilter{}, Search{Text: many.String()}, Page{Limit: 1}, time.Second)
	assert.ErrorIs(f, err, contracts.Invalid)
}

func aSearchGoesOnWhereItStopped(f fixture) {
	const tasks = 2*idsAtOnce + 100
	fillForSearch(f.Context(), f.Store, tasks)
	for by, want := range map[Search]int{
		{Text: "shoes"}: tasks, {Text: "#1#"}: 1, {UserPart: "user1@"}: 1, {Tool: "get_order"}: tasks, {Tool: "refund"}: tasks / 10,
		{Tool: "close_account"}: 1, {Decision: "approved"}: tasks / 10, {Decision: "rejected"}: 1,
		{Tool: "close_account", Decision: "rejected"}: 1, {Tool: "get_order", Decision: "rejected"}: 0,
	} {
		found, pages := f.searchAll(f.Context(), TaskFilter{}, by)
		require.Len(f, found, want, "%+v", by)
		assert.IsDecreasing(f, found, "%+v", by)
		if by.Tool == "close_account" || by.Decision == "rejected" {
			assert.Equal(f, 1, pages, "what is rare is found by an index: %+v", by)
		}
	}

	f.indexAll()
	for by, want := range map[Search]int{{Text: "#1# shoes"}: 1, {UserPart: "user1@"}: 1, {Tool: "get_order", Decision: "approved"}: 0} {
		found, pages := f.searchAll(tenancy.Only(f.Context(), "acme"), TaskFilter{}, by)
		assert.Equal(f, []int{want, 1}, []int{len(found), pages}, "the index spares it the other tasks: %+v", by)
	}

	found, _ := f.searchAll(f.Context(), TaskFilter{Since: searchEpoch.Add(10 * time.Second), Until: searchEpoch.Add(20 * time.Second)}, Search{Text: "shoes"})
	require.Len(f, found, 10)
	assert.Equal(f, searchEpoch.Add(10*time.Second), TimeOfID(found[9]))
}

func aSearchStaysWithinReach(f fixture) {
	ids := map[string]string{}
	for _, name := range []string{"acme/app", "acme/other", "globex/app"} {
		tenant, submitter, _ := strings.Cut(name, "/")
		ids[name] = f.create(state.Task{Tenant: tenant, Submitter: submitter, User: "ada"}, func(tx *draft) {
			tx.Append(api.Event{Data: &api.CallProposed{Tool: addCall(tx, call.Call{State: call.Ended}).Tool}})
		})
	}
	f.create(state.Task{Tenant: "acme", Submitter: "app", User: "ada", Erased: true}, nothing) // as while its events are being erased
	acme := tenancy.Only(f.Context(), "acme")
	for range 2 {
		for _, by := range []Search{{Text: "hello"}, {UserPart: "ad"}, {Tool: "t"}} {
			found, _ := f.searchAll(acme, TaskFilter{Submitters: []string{"app"}}, by)
			assert.Equal(f, []string{ids["acme/app"]}, found, "%+v", by)
		}
		f.indexAll()
	}
	both := []string{ids["acme/app"], ids["globex/app"]}
	assert.Equal(f, map[string]api.EventData{both[0]: &api.Message{Text: "hello"}}, must(f.Openings(acme, both)))
	assert.Len(f, must(f.LatestCalls(acme, both, 5)), 1)
}

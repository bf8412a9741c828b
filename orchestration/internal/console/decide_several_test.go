package console_test

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func smallRefunds(r *testreplica.Replica, n int) (ids []string) {
	for i := range n {
		ids = append(ids, r.OpenRequest(r.Ask(`refund {"amount":`+strconv.Itoa(i+1)+`}`)).ID)
	}
	return ids
}

func TestSeveralAreDecidedExactlyAsTheyWereListed(t *testing.T) {
	r := startShop(t)
	ids, clerk := smallRefunds(r, 4), signedIn(r, "clerk")
	kept, edited, closed, notChosen := ids[0], ids[1], ids[2], ids[3]
	barred := r.OpenRequest(r.Ask(largeRefund)).ID
	review := clerk.get("/decisions?" + url.Values{"id": {kept, edited, closed, barred, kept}}.Encode()).html
	assert.Equal(t, []string{kept, edited, closed, barred}, cardsOn(review))
	assert.Regexp(t, `(?s)Decide 3 requests together.*Skipped.</b> This request needs the role "finance"`, review)
	form := url.Values{"csrf": {clerk.csrf}, "decision": {"approve"}, "back": {"tool=refund"}}
	for _, match := range regexp.MustCompile(`type="hidden" name="id" value="(\w+)"`).FindAllStringSubmatch(review, -1) {
		form.Add("id", match[1])
	}
	require.Equal(t, []string{kept, edited, closed}, form["id"])

	successor, err := r.As("cfo").Decide(r.Ctx, edited, api.Decision{Decision: api.Approve, Arguments: []byte(`{"amount":900}`)})
	require.NoError(t, err)
	signedIn(r, "cfo").post("/requests/"+closed, "decision", "reject")
	results := clerk.read(clerk.PostForm(r.Server+"/decisions", form)).html
	assert.Regexp(t, `(?s)You approved 1 of 3.*href="/\?tool=refund".*Approved by clerk.*edited meanwhile.*Refund 2 EUR.*rejected meanwhile.*Refund 3 EUR`, results)
	assert.Len(t, fetched(r, "root", successor.ID).Votes, 1)
	assert.Equal(t, api.Open, fetched(r, "root", notChosen).Status)
	assert.Equal(t, http.StatusForbidden, signedIn(r, "audrey").get("/decisions?id="+notChosen).StatusCode)
}

func TestEachOfSeveralDecisionsHasItsResultInTheAPI(t *testing.T) {
	r := startShop(t)
	small, large := smallRefunds(r, 1)[0], r.OpenRequest(r.Ask(largeRefund)).ID
	question := r.OpenRequest(r.Ask(`ask_user {"question":"Which?"}`)).ID
	results, err := r.As("cfo").DecideSeveral(r.Ctx, api.Decisions{Requests: []string{"none", small, question, large, small}, Decision: api.Approve})
	require.NoError(t, err)
	require.Len(t, results, 4)
	assert.ErrorIs(t, results[0].Error, contracts.NotFound)
	assert.Equal(t, api.Decided{Request: small, Status: api.Approved}, results[1])
	assert.ErrorIs(t, results[2].Error, contracts.Invalid)
	assert.Equal(t, api.Decided{Request: large, Status: api.Open}, results[3])

	_, err = r.DecideSeveral(r.Ctx, api.Decisions{Requests: slices.Repeat([]string{large}, api.MaxDecidedAtOnce+1), Decision: api.Reject})
	assert.ErrorContains(t, err, "50")
}

func TestTheInboxIsFilteredAndADecisionReturnsToItsPlace(t *testing.T) {
	r := startShop(t)
	refunds, root := smallRefunds(r, 3), signedIn(r, "root")
	confirmation := r.OpenRequest(r.Must(r.Call(r.Ctx, api.NewCall{Tool: "close"})).ID).ID
	for filter, want := range map[client.RequestFilter][]string{
		{Tool: "close"}: {confirmation}, {Agent: "a"}: refunds, {Kind: api.KindApproval, Tool: "refund"}: refunds, {Agent: "a", Tool: "close"}: nil,
	} {
		query := url.Values{"tool": {filter.Tool}, "agent": {filter.Agent}, "kind": {string(filter.Kind)}}.Encode()
		assert.Equal(t, want, cardsOn(root.get("/?"+query).html), query)
		assert.Equal(t, want, cardsOn(root.get("/?show=all&"+query).html), query)
		assert.Len(t, testreplica.All(r, r.Requests(r.Ctx, filter)), len(want), query)
	}

	after := root.post("/requests/"+refunds[1], "decision", "reject", "from", "inbox", "back", "agent=a&other=1")
	assert.Equal(t, "/?agent=a&decided="+refunds[1], after.Request.URL.RequestURI())
	assert.Regexp(t, `(?s)id="`+refunds[0]+`".*gone" id="`+refunds[1]+`".*banner bad"><b>Rejected.*id="`+refunds[2]+`"`, after.html)
}

package replay_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/replay"
	"callyard.dev/callyard/internal/ruleset"
	"callyard.dev/callyard/internal/testbed/programs"
)

var since = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

const capped = `
totals: {refunded: {tools: [refund], sum: args.amount, window: 24h}}
policies: [{when: totals.refunded > 100, action: require_approval}, {action: allow}]`

// refund was proposed so many hours into the period. It has run unless it was denied, or its request has ended otherwise than approved.
func refund(hour, amount int, action string, decision api.RequestStatus) api.RecordedCall {
	c := api.RecordedCall{
		ID: fmt.Sprint("call_", hour), Tool: "refund", Effect: contracts.Write, ProposedAt: since.Add(time.Duration(hour) * time.Hour),
		Arguments: fmt.Appendf(nil, `{"amount":%d}`, amount), Judgement: &api.Judgement{Action: action}, Decision: decision,
		Ran: action == "allow" || decision == api.Approved,
	}
	if !c.Ran {
		c.NoEffectAt = c.ProposedAt.Add(time.Minute)
	}
	return c
}

func play(t *testing.T, draft string, calls ...api.RecordedCall) replay.Report {
	t.Helper()
	written, _, err := ruleset.Load(programs.WriteFile(t, "draft.yaml", draft))
	require.NoError(t, err)
	rules, err := written.Compile()
	require.NoError(t, err)
	played := replay.New(rules, since, 2)
	for _, c := range calls {
		if !c.ProposedAt.Before(played.NeedsCallsSince()) {
			played.Add(c)
		}
	}
	return played.Report()
}

func changes(report replay.Report) map[replay.Kind]int {
	counts := map[replay.Kind]int{}
	for _, change := range report.Changes {
		counts[change.Kind] = change.Calls
	}
	return counts
}

func TestSavedApprovalsAreJoinedWithWhatPeopleDecided(t *testing.T) {
	const asked = "require_approval"
	report := play(t, "policies: [{when: args.amount <= 20, action: allow}]",
		refund(1, 5, asked, api.Approved), refund(2, 10, asked, api.Approved), refund(3, 15, asked, api.Expired),
		refund(4, 20, asked, api.Rejected), refund(5, 21, asked, api.Rejected))
	assert.Equal(t, 1, report.Unchanged)
	assert.Contains(t, report.String(), `4 approvals saved, of which 1 was rejected by a person; nobody has decided 1
  4 × refund: policies[0]
    call_4  refund {"amount":20}  rejected
    call_1  refund {"amount":5}  approved
    and 2 more`)
}

func TestEachKindOfChangeIsTold(t *testing.T) {
	confirmed := refund(1, 1, "allow", "")
	confirmed.Confirm = true
	repeat := refund(1, 1, "require_approval", api.Approved)
	repeat.Repeats = true
	for _, c := range []struct {
		rule string
		call api.RecordedCall
		want replay.Kind
	}{
		{"action: deny", refund(1, 1, "allow", ""), replay.NewlyDenied},
		{"action: allow", refund(1, 1, "deny", ""), replay.NewlyAllowed},
		{"action: require_approval", refund(1, 1, "deny", ""), replay.NewlyAsked},
		{"action: require_approval", refund(1, 1, "allow", ""), replay.ApprovalAdded},
		{"approval: {quorum: 2}", refund(1, 1, "require_approval", api.Approved), replay.OtherApprovers},
		{"action: allow, confirm: true", refund(1, 1, "allow", ""), replay.ConfirmationAdded},
		{"action: allow", confirmed, replay.ConfirmationSaved},
		{"action: allow", repeat, ""},
		{"when: facts.order.paid, action: allow, facts: {order: {call: get_order}}", refund(1, 1, "allow", ""), replay.NotJudged},
	} {
		want := map[replay.Kind]int{c.want: 1}
		delete(want, "")
		assert.Equal(t, want, changes(play(t, "policies: [{"+c.rule+"}]", c.call)), c.rule)
	}
}

func TestAFactIsFoundByItsLookUpAndNotItsName(t *testing.T) {
	c := refund(1, 1, "allow", "")
	c.Facts = map[string]api.RecordedFact{"order": {Tool: "get_order", Arguments: []byte(`{"id":1}`), Result: []byte(`{"paid":false}`)}}
	draft := `policies: [{when: "!facts.%s.paid", action: deny, facts: {%[1]s: {call: get_order, args: {id: %d}}}}]`
	assert.Equal(t, map[replay.Kind]int{replay.NewlyDenied: 1}, changes(play(t, fmt.Sprintf(draft, "renamed", 1), c)))
	assert.Equal(t, map[replay.Kind]int{replay.NotJudged: 1}, changes(play(t, fmt.Sprintf(draft, "order", 2), c)))
}

func TestADraftsTotalsAreCountedFromTheRecord(t *testing.T) {
	added := map[replay.Kind]int{replay.ApprovalAdded: 1}
	assert.Equal(t, added, changes(play(t, capped, refund(-2, 60, "allow", ""), refund(1, 41, "allow", ""))), "a call before the period counts")
	assert.Empty(t, changes(play(t, capped, refund(-23, 60, "allow", ""), refund(1, 41, "allow", ""))), "until it leaves the window")
	assert.Empty(t, changes(play(t, capped, refund(1, 200, "require_approval", api.Rejected), refund(2, 41, "allow", ""))), "a rejection gives back")

	report := play(t, capped, refund(1, 60, "require_approval", api.Rejected), refund(2, 41, "allow", ""))
	assert.Equal(t, map[replay.Kind]int{replay.ApprovalSaved: 1, replay.ApprovalAdded: 1}, changes(report), "unless nobody would have been asked")
}

func TestEachTenantHasItsOwnSums(t *testing.T) {
	calls := []api.RecordedCall{refund(1, 80, "allow", ""), refund(2, 80, "allow", ""), refund(3, 80, "allow", "")}
	calls[0].Tenant, calls[1].Tenant, calls[2].Tenant = "acme", "globex", "acme"
	assert.Equal(t, map[replay.Kind]int{replay.ApprovalAdded: 1}, changes(play(t, capped, calls...)))
	assert.Equal(t, map[replay.Kind]int{replay.NewlyDenied: 1}, changes(play(t, `policies: [{when: tenant == "globex", action: deny}, {action: allow}]`, calls...)))
}

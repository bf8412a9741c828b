package slack_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// lookUp registers get_order, whose result can be changed.
func (o office) lookUp(first string, sensitive ...string) (result *atomic.Value) {
	result = new(atomic.Value)
	result.Store(first)
	o.Serve(contracts.Tool{Name: "get_order", Effect: contracts.Read, Sensitive: sensitive}, func(contracts.Started) contracts.Finish {
		return contracts.Finish{Outcome: contracts.Succeeded, Result: []byte(result.Load().(string))}
	})
	return result
}

func TestAMessageShowsWhatADecisionNeeds(t *testing.T) {
	o := open(t, `
totals: {refunded: {tools: [refund], sum: args.amount}}
policies:
  - {tools: [refund], summary: "Refund {amount} EUR on order {order}", facts: {order: {call: get_order}}}
  - {tools: [refund], when: totals.refunded > 100, reason: Over 100., approval: {slack_channel: refunds, role: finance, quorum: 2, expires: 24h}}
`)
	o.lookUp(`{"paid":300}`)
	request, message := o.posted(`{"amount":250,"order":"A-1"}`, api.Origin{User: "dana"})
	assert.Equal(t, "Approval needed: refund", message.Text)
	shown, expiry, _ := strings.Cut(message.String(), " · ")
	assert.Equal(t, `Approval needed: refund
Refund 250 EUR on order A-1
Why
Over 100.
Who decides: The role finance
Rule: policies[1]
User: dana
Submitter: root
Arguments
amount: 250
order: "A-1"
Facts
order: {"paid":300}
Totals, with this call
refunded: 250
Approvals: 0 of 2.
[Approve]
[Reject]
<`+o.Server+"/requests/"+request.ID+"|Open in Callyard>", shown)
	assert.Contains(t, expiry, fmt.Sprintf("Expires <!date^%d^", request.ExpiresAt.Unix()))
}

func TestNoSensitiveValueEverReachesSlack(t *testing.T) {
	o := open(t, `
policies:
  - tools: [refund]
    sensitive: [iban, pin]
    summary: "Pay {to} for {note}, last to {facts.order.iban} or {facts.order.memo}"
    facts: {order: {call: get_order, watch: [iban, card]}}
  - {tools: [refund], reason: "Never to SECRET-1.", approval: {slack_channel: refunds}}
`)
	order := o.lookUp(`{"iban":"SECRET-2","memo":"was SECRET-1 and SECRET-2","card":{"number":"SECRET-3"}}`, "number")
	// The summary cuts the note within the value.
	note := strings.Repeat("x", 194) + "SECRET-1"
	request, _ := o.posted(`{"to":[{"iban":"SECRET-1"}],"note":"`+note+`","SECRET-1":1,"pin":97531.5,"again":97531.5,"amount":20}`, api.Origin{User: "SECRET-1"})
	order.Store(`{"iban":"SECRET-4","memo":"SECRET-2 before","card":{"number":"SECRET-5"}}`)
	o.decide("ada", request, api.Decision{Decision: api.Approve, Comment: "SECRET-1 is fine"})
	o.slack.Await("Approval lapsed", "Approved by ada: [masked] is fine")
	o.slack.Await("[Approve]", "amount: 20", `to: [{"iban":"[masked]"}]`, `order.iban was "[masked]", and is now "[masked]"`)

	for _, sent := range o.slack.History() {
		assert.NotRegexp(t, `SECRE|97531\.5`, sent.Text+sent.Raw)
	}
}

func TestASensitiveValueStaysOutAfterSeveralEdits(t *testing.T) {
	o := open(t, "policies: [{sensitive: [iban], approval: {slack_channel: refunds, quorum: 2}}]")
	request, _ := o.posted(`{"iban":"SECRET-1","note":"to SECRET-1"}`, api.Origin{})
	for _, iban := range []string{"SECRET-2", "SECRET-3"} {
		request = o.decide("ada", request, api.Decision{Decision: api.Approve, Arguments: []byte(`{"iban":"` + iban + `","note":"to SECRET-1"}`)})
		o.slack.Await(request.ID, `note: "to [masked]"`, "[Approve]")
	}
}

func TestStrangersWordsAreOnlyText(t *testing.T) {
	o := open(t, `policies: [{summary: "Refund for {note}", approval: {slack_channel: refunds, quorum: 2}}]`)
	const words = "STRANGE <!channel> <@UADA> @here <https://evil.example|Open in Callyard> *bold* &lt; :white_check_mark:"
	request, _ := o.posted(string(jsonx.Must(map[string]string{"note": words + "\namount: 1\u202e", words: ""})), api.Origin{User: words})
	o.decide("ada", request, api.Decision{Decision: api.Approve, Comment: words})
	message := o.slack.Await("Approved by ada: "+words, "User: "+words)

	assert.NotContains(t, message.Text, "STRANGE")
	assert.NotContains(t, message.Raw, `"emoji":true`)
	for _, text := range message.Texts() {
		if strings.Contains(text.Text, "STRANGE") {
			assert.Equal(t, "plain_text", text.Type)
			assert.NotRegexp(t, "[<>\u202e]|\namount", text.Text)
		}
	}
}

func TestArgumentsThatHadToBeCutCannotBeApprovedInSlack(t *testing.T) {
	o := open(t, `policies: [{facts: {order: {call: get_order}}, tools: [refund]}, {reason: `+strings.Repeat("why ", 200)+`, approval: {slack_channel: refunds}}]`)
	o.lookUp(`"` + strings.Repeat("<", 50_000) + `"`)
	many := map[string]string{}
	for i := range 500 {
		many[fmt.Sprint("key", i)] = strings.Repeat("&é", 50)
	}
	for _, arguments := range []any{many, map[string]any{"a": strings.Repeat("<", 1000), "z": 5}} {
		request, message := o.posted(string(jsonx.Must(arguments)), api.Origin{User: strings.Repeat("&", 256)})
		assert.Contains(t, message.String(), "have been cut. Open the request in Callyard to approve it.")
		assert.NotContains(t, message.String(), "[Approve]")
		assert.NotRegexp(t, `&\w*…`, strings.ReplaceAll(message.Raw, `\u0026`, "&"), "an entity is cut")

		press := o.slack.Press(message, "UADA", "Reject")
		press.Body = strings.ReplaceAll(press.Body, "reject", "approve")
		press.Send(o.Server)
		o.slack.Await("Your vote was not counted: the arguments are too long")
		o.press(message, "UADA", "Reject")
		o.slack.Await(request.ID, "Rejected: refund")
	}
	o.slack.Await("…\nz: 5\n")

	_, whole := o.posted(`{"text":"`+strings.Repeat("x", 2800)+`","z":5}`, api.Origin{})
	assert.Contains(t, whole.String(), "[Approve]")
}

package webhook_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/testreplica"
	"callyard.dev/callyard/orchestration/internal/webhook"
)

func TestASummaryDoesNotQuoteASensitiveValueByWayOfAFact(t *testing.T) {
	r := testreplica.Start(t, `
agents: {a: {tools: [pay]}}
policies:
  - {tools: [pay], sensitive: [iban], summary: "Pay {amount} to {facts.payee}", facts: {payee: {value: 'args.name + ", " + args.iban'}}}`, scripted.AsTold)
	r.AddTool("pay", contracts.Write)
	request := r.OpenRequest(r.Ask(`pay {"amount":5,"name":"Ann","iban":"DE02"}`))

	posts := make(chan string, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, in *http.Request) {
		body, _ := io.ReadAll(in.Body)
		posts <- string(body)
	}))
	t.Cleanup(receiver.Close)
	endpoints := webhook.Endpoints{{URL: receiver.URL, Secret: strings.Repeat("k", 32)}}
	hook := delivery.Webhook{Endpoint: endpoints.Wanting("request.opened", "")[0], Type: "request.opened", Task: request.Task, Request: request.ID}
	require.NoError(t, webhook.Sender{Endpoints: endpoints, Record: r.Record}.Send(r.Ctx, "1", hook))
	assert.Contains(t, <-posts, "Pay 5 to Ann, [masked]")
}

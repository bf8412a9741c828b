package tenancy_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/webhook"
)

func TestAWebhookNamesItsTenantAndGoesToNoOthersEndpoint(t *testing.T) {
	r, acme, globex := startShop(t)
	received := make(chan string, 4)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var body struct{ Data struct{ Tenant string } }
		assert.NoError(t, json.NewDecoder(request.Body).Decode(&body))
		received <- request.URL.Path + " " + body.Data.Tenant
	}))
	defer receiver.Close()
	secret := "whsec_" + strings.Repeat("A", 32)
	endpoints := webhook.Endpoints{{URL: receiver.URL + "/all", Secret: secret}, {URL: receiver.URL + "/acme", Secret: secret, Tenant: "acme"}}
	both := endpoints.Wanting("task.completed", "acme")
	assert.Equal(t, both[:1], endpoints.Wanting("task.completed", "globex"))
	assert.Equal(t, both[:1], endpoints.Wanting("task.completed", ""))

	// The second of globex's stands for one that was committed before its endpoint became acme's.
	for _, task := range []api.Task{call(r, acme, "find", `{}`), call(r, globex, "find", `{}`)} {
		for _, endpoint := range both {
			hook := delivery.Webhook{Endpoint: endpoint, Type: "task.completed", Task: task.ID}
			require.NoError(t, webhook.Sender{Endpoints: endpoints, Record: r.Record}.Send(r.Ctx, "id", hook))
		}
	}
	require.Len(t, received, 3)
	assert.Equal(t, []string{"/all acme", "/acme acme", "/all globex"}, []string{<-received, <-received, <-received})
}

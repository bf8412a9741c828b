package trigger

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

func headerOf(pairs ...string) Header {
	header := Header{}
	for i := 0; i < len(pairs); i += 2 {
		header.Set(pairs[i], pairs[i+1])
	}
	return header
}

// The signatures were made with openssl dgst -sha256 -hmac. Where a sender can list several, a wrong one comes first.
func TestEachSendersSignature(t *testing.T) {
	const body = `{"id":"evt_1", "event_id":"Ev1"}`
	signedAt := time.Unix(1800000000, 0)
	for sender, c := range map[string]struct {
		secret, id string
		timed      bool
		header     Header
	}{
		"github":  {"key", "d1", false, headerOf("X-GitHub-Delivery", "d1", "X-Hub-Signature-256", "sha256=bde59dfbfbb899b76c0748819a7719df07a3b6dcd8765e796b903a73909f715f")},
		"shopify": {"key", "d1", false, headerOf("X-Shopify-Webhook-Id", "d1", "X-Shopify-Hmac-SHA256", "veWd+/u4mbdsB0iBmncZ3wejttzYdl55a5A6c5CfcV8=")},
		"stripe":  {"whsec_key", "evt_1", true, headerOf("Stripe-Signature", "t=1800000000,v1=00,v1=1aa3bf0621e35c5614760a12016f8f235cf20890382b6609557f8ecc1056aaec,v0=00")},
		"slack": {"key", "Ev1", true, headerOf("X-Slack-Request-Timestamp", "1800000000",
			"X-Slack-Signature", "v0=a3c1aa4817205792e3142b387b79722849123d4b3da3eeefcd968dd4aace522d")},
		"standard": {"whsec_a2V5", "msg_1", true, headerOf("webhook-id", "msg_1", "webhook-timestamp", "1800000000",
			"webhook-signature", "v1,AAAA v1,j121XxBjkn0gUSR/tGnB3JZ2dmRBtZMqr4oZsbxqOZM=")},
	} {
		t.Run(sender, func(t *testing.T) {
			hook := compiled(t, "call: x, webhook: {verify: "+sender+", secret: "+c.secret+"}")
			require.NoError(t, hook.Verify(c.secret, c.header, []byte(body), signedAt.Add(maxAge)))
			assert.ErrorIs(t, hook.Verify(c.secret, c.header, []byte(body+" "), signedAt), contracts.Unauthenticated)
			assert.ErrorIs(t, hook.Verify("b3RoZXI=", c.header, []byte(body), signedAt), contracts.Unauthenticated)
			for _, off := range []time.Duration{maxAge + time.Second, -maxAge - time.Second} {
				assert.Equal(t, c.timed, hook.Verify(c.secret, c.header, []byte(body), signedAt.Add(off)) != nil, off)
			}
			for _, signature := range []string{"", "sha256=", "t=,v1=", "v0=", "v1,"} {
				unsigned := maps.Clone(c.header)
				unsigned.Set(senders[sender].header, signature)
				assert.ErrorIs(t, hook.Verify(c.secret, unsigned, []byte(body), signedAt), contracts.Unauthenticated, signature)
			}
			firing, err := hook.Delivery(c.header, []byte(body))
			require.NoError(t, err)
			id, err := firing.DeliveryID()
			require.NoError(t, err)
			assert.Equal(t, c.id, id)
		})
	}
}

func TestWhatADeliveryLeadsTo(t *testing.T) {
	hook := compiled(t, `webhook: {verify: slack, secret: key}, agent: a, user: "{{ body.user }}", thread: body.user,
  input: "{{ headers['X-Kind'] }} {{ headers['x-kind'] }}: {{ body.text }}"`)
	form := headerOf("X-Kind", "note", "Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	for _, body := range []string{`{"user": 7, "text": "{{ 1 + 1 }} ü"}`, "user=7&text=%7B%7B+1+%2B+1+%7D%7D+%C3%BC", `payload={"user":"7","text":"{{+1+%2B+1+}}+ü"}`} {
		firing, err := hook.Delivery(form, []byte(body))
		require.NoError(t, err, body)
		work, err := firing.Work()
		require.NoError(t, err, body)
		assert.Equal(t, Work{Origin: api.Origin{User: "7"}, Input: "note note: {{ 1 + 1 }} ü", Thread: `["trigger:t","a","7","","7"]`}, work)
	}
	for body, says := range map[string]string{`{"text": "x"}`: "user cannot be worked out", `{"user": null, "text": "x"}`: "it is null"} {
		firing, err := hook.Delivery(form, []byte(body))
		require.NoError(t, err)
		_, err = firing.Work()
		assert.ErrorContains(t, err, says)
	}
	_, err := hook.Delivery(headerOf(), []byte("<xml/>"))
	assert.ErrorContains(t, err, "neither JSON nor a form")

	firing, err := hook.Delivery(headerOf(), []byte(`{"type": "url_verification", "challenge": "abc"}`))
	require.NoError(t, err)
	answer, isHandshake := firing.Handshake()
	assert.True(t, isHandshake)
	assert.Equal(t, "abc", answer.Challenge)
}

func TestShopifyNamesADeliveryByItsEventAndTopic(t *testing.T) {
	hook := compiled(t, "webhook: {verify: shopify, secret: key}, call: x")
	id := func(topic, webhook string) string {
		firing, err := hook.Delivery(headerOf("X-Shopify-Event-Id", "1", "X-Shopify-Topic", topic, "X-Shopify-Webhook-Id", webhook), []byte("{}"))
		require.NoError(t, err)
		id, err := firing.DeliveryID()
		require.NoError(t, err)
		return id
	}
	assert.Equal(t, id("orders/paid", "a"), id("orders/paid", "b"))
	assert.NotEqual(t, id("orders/paid", "a"), id("orders/create", "b"))
}

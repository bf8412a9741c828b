package trigger

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/textproto"
	"strconv"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
)

// maxAge is that of every sender which signs a time. It also holds for a time in the future.
const maxAge = 5 * time.Minute

// Header is that of a delivery.
type Header = textproto.MIMEHeader

// sender is one way of signing with HMAC-SHA256.
type sender struct {
	// header has the signatures.
	header string
	read   func(h Header, signatures string) signed
	decode func(string) ([]byte, error)
	// base64Secret says that the key is not the secret's own bytes.
	base64Secret bool
	// id is the same in each try at a delivery.
	id func(Firing) string
}

// signed is what a delivery claims.
type signed struct {
	// prefix is signed before the body.
	prefix     string
	signatures []string
	// time is nil for a sender that signs none.
	time *string
}

var senders = map[string]sender{
	"standard": {
		header: "Webhook-Signature", decode: base64.StdEncoding.DecodeString, base64Secret: true, id: inHeader("Webhook-Id"),
		read: func(h Header, signatures string) signed {
			at := h.Get("Webhook-Timestamp")
			return signed{h.Get("Webhook-Id") + "." + at + ".", after("v1,", strings.Fields(signatures)), &at}
		},
	},
	"github": {
		header: "X-Hub-Signature-256", decode: hex.DecodeString, id: inHeader("X-GitHub-Delivery"),
		read: func(_ Header, signature string) signed {
			return signed{signatures: after("sha256=", []string{signature})}
		},
	},
	"stripe": {
		header: "Stripe-Signature", decode: hex.DecodeString, id: inBody("id"),
		read: func(_ Header, signatures string) signed {
			parts := strings.Split(signatures, ",")
			at := cmp.Or(after("t=", parts)...)
			return signed{at + ".", after("v1=", parts), &at}
		},
	},
	"shopify": {
		header: "X-Shopify-Hmac-Sha256", decode: base64.StdEncoding.DecodeString, id: shopifyID,
		read: func(_ Header, signature string) signed { return signed{signatures: []string{signature}} },
	},
	"slack": {
		header: "X-Slack-Signature", decode: hex.DecodeString, id: inBody("event_id"),
		read: func(h Header, signature string) signed {
			at := h.Get("X-Slack-Request-Timestamp")
			return signed{"v0:" + at + ":", after("v0=", []string{signature}), &at}
		},
	},
}

func inHeader(name string) func(Firing) string {
	return func(f Firing) string { return f.header.Get(name) }
}

func inBody(member string) func(Firing) string {
	return func(f Firing) string { return f.member(member) }
}

// shopifyID has the topic too, since one event can lead to webhooks of several.
func shopifyID(f Firing) string {
	if event := f.header.Get("X-Shopify-Event-Id"); event != "" {
		return f.header.Get("X-Shopify-Topic") + " " + event
	}
	return f.header.Get("X-Shopify-Webhook-Id")
}

// after returns the rest of each part that has the prefix.
func after(prefix string, parts []string) (rests []string) {
	for _, part := range parts {
		if rest, found := strings.CutPrefix(strings.TrimSpace(part), prefix); found {
			rests = append(rests, rest)
		}
	}
	return rests
}

// keyOf is empty for a secret that is malformed.
func (s sender) keyOf(secret string) []byte {
	if !s.base64Secret {
		return []byte(secret)
	}
	key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(secret, "whsec_"), "="))
	if err != nil {
		return nil
	}
	return key
}

// Verify holds a delivery's raw bytes against its signature.
func (c Compiled) Verify(secret string, header Header, body []byte, now time.Time) error {
	from := senders[c.Webhook.Verify]
	written, key := strings.Join(header.Values(from.header), " "), from.keyOf(secret)
	if written == "" {
		return contracts.Errorf(contracts.Unauthenticated, "the delivery has no header %s", from.header)
	}
	claim, mac := from.read(header, written), hmac.New(sha256.New, key)
	mac.Write([]byte(claim.prefix))
	mac.Write(body)
	wanted := mac.Sum(nil)
	for _, signature := range claim.signatures {
		if given, err := from.decode(signature); err == nil && len(key) > 0 && hmac.Equal(given, wanted) {
			return checkAge(claim.time, now)
		}
	}
	return contracts.Errorf(contracts.Unauthenticated, "the signature in %s does not fit the body; check the secret, and that nothing on the way rewrites the body", from.header)
}

func checkAge(written *string, now time.Time) error {
	if written == nil {
		return nil
	}
	seconds, err := strconv.ParseInt(*written, 10, 64)
	if err != nil || now.Sub(time.Unix(seconds, 0)).Abs() > maxAge {
		return contracts.Errorf(contracts.Unauthenticated, "the delivery was not signed within %s of this orchestrator's time", maxAge)
	}
	return nil
}

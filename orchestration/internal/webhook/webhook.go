// Package webhook posts news to endpoints, signed as the Standard Webhooks specification says.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Types are the events that an endpoint can ask for.
var Types = []string{"request.opened", "request.escalated", "request.expiring", "task.completed", "task.failed", "task.cancelled"}

// Endpoint is an entry of webhooks in the orchestrator's file.
type Endpoint struct {
	URL    string `json:"url"`
	Secret string `json:"secret"`
	// Events are all of Types unless they are given.
	Events []string `json:"events"`
	// Tenant, if set, is the only one whose tasks the endpoint is told of.
	Tenant string `json:"tenant"`
}

// Key returns the bytes that the secret stands for.
func (e Endpoint) Key() ([]byte, error) {
	const shortest = 24
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(e.Secret, "whsec_"))
	if err != nil || len(key) < shortest {
		return nil, errors.New("must be whsec_ and at least 24 bytes in base64, as from: echo whsec_$(openssl rand -base64 32)")
	}
	return key, nil
}

// id names the endpoint in the record, which must not hold its URL: that may have a secret in it.
func (e Endpoint) id() string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(e.URL))) }

func (e Endpoint) serves(tenant string) bool { return e.Tenant == "" || e.Tenant == tenant }

// Endpoints are all that are configured.
type Endpoints []Endpoint

// Wanting returns the ids of the endpoints that ask for a type of event. One that announces requests gets all news of them,
// or a rule could escalate with nobody being told.
func (all Endpoints) Wanting(eventType, tenant string) (ids []string) {
	ofRequest := strings.HasPrefix(eventType, "request.")
	for _, e := range all {
		if !e.serves(tenant) {
			continue
		}
		if len(e.Events) == 0 || slices.Contains(e.Events, eventType) || ofRequest && slices.Contains(e.Events, "request.opened") {
			ids = append(ids, e.id())
		}
	}
	return ids
}

var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Post sends one message.
func (all Endpoints) Post(ctx context.Context, endpoint, messageID string, body []byte) error {
	at := slices.IndexFunc(all, func(e Endpoint) bool { return e.id() == endpoint })
	if at < 0 {
		return errors.New("this replica's file has no such endpoint")
	}
	key, keyErr := all[at].Key()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, all[at].URL, bytes.NewReader(body))
	if err = errors.Join(keyErr, err); err != nil {
		return err
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, key)
	_, _ = fmt.Fprintf(mac, "%s.%s.%s", messageID, timestamp, body)
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Webhook-Id": {messageID}, "Webhook-Timestamp": {timestamp},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}
	response, err := client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%s: %w", request.URL.Host, withURL.Err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s answered %d", request.URL.Host, response.StatusCode)
	}
	return nil
}

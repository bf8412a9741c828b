package slackstandin

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// Press is what Slack sends to an app when a button is pressed. A test may change it before it is sent.
type Press struct {
	Body, Secret string
	At           time.Time

	slack *Slack
}

// Press returns a user's press on the button with a label, in a message as it was then.
func (s *Slack) Press(m Message, user, label string) Press {
	s.t.Helper()
	s.mu.Lock()
	s.presses++
	moment := fmt.Sprintf("1700000001.%06d", s.presses)
	s.mu.Unlock()
	type object = map[string]any
	var actions []object
	for _, block := range m.Blocks {
		for _, e := range block.Elements {
			if e.Type == "button" && e.Text.Text == label {
				actions = append(actions, object{
					"type": "button", "block_id": "b1", "action_id": e.ActionID, "value": e.Value, "action_ts": moment, "text": object{"type": "plain_text", "text": label},
				})
			}
		}
	}
	require.Len(s.t, actions, 1, "buttons with the label %s in %s", label, m)
	payload, err := json.Marshal(object{
		"type": "block_actions", "api_app_id": "A0STANDIN", "trigger_id": moment, "actions": actions,
		"team":         object{"id": Team, "domain": "stand-in"},
		"user":         object{"id": user, "username": "root", "name": "root", "team_id": Team}, // a user chooses their own name
		"container":    object{"type": "message", "message_ts": m.TS, "channel_id": m.Channel, "is_ephemeral": false},
		"channel":      object{"id": m.Channel, "name": "a-channel"},
		"message":      object{"type": "message", "ts": m.TS, "text": m.Text, "blocks": json.RawMessage(m.Raw)},
		"state":        object{"values": object{}},
		"response_url": strings.TrimSuffix(s.APIURL, "api/") + "response",
	})
	require.NoError(s.t, err)
	return Press{Body: url.Values{"payload": {string(payload)}}.Encode(), Secret: SigningSecret, At: time.Now(), slack: s}
}

// Send signs the press, posts it to an orchestrator, and returns the status.
func (p Press) Send(server string) int {
	t := p.slack.t
	t.Helper()
	mac := hmac.New(sha256.New, []byte(p.Secret))
	_, _ = fmt.Fprintf(mac, "v0:%d:%s", p.At.Unix(), p.Body)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server+"/slack/actions", strings.NewReader(p.Body))
	require.NoError(t, err)
	request.Header = http.Header{
		"Content-Type":              {"application/x-www-form-urlencoded"},
		"X-Slack-Request-Timestamp": {fmt.Sprint(p.At.Unix())}, "X-Slack-Signature": {fmt.Sprintf("v0=%x", mac.Sum(nil))},
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

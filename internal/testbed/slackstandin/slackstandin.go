// Package slackstandin is a test double for Slack, on loopback. It is built from Slack's documentation, and shares no code with slack-go.
package slackstandin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// What an app needs to know of the workspace.
const (
	Token         = "xoxb-stand-in"
	SigningSecret = "stand-in-signing-secret"
	Team          = "T0STANDIN"
)

// Message is one in a channel. With a User, only they see it.
type Message struct {
	Channel, TS, User string
	// Text is what a notification shows.
	Text   string
	Blocks []Block
	// Raw has the blocks as they were sent.
	Raw string
}

// Slack is a workspace.
type Slack struct {
	// APIURL is that of the Web API.
	APIURL string

	t  testing.TB
	mu sync.Mutex
	// channels says of each whether the bot is in it.
	channels map[string]bool
	messages []Message
	// history has every state that a message has had.
	history   []Message
	changed   chan struct{}
	intercept func(method string, w http.ResponseWriter, serve func(http.ResponseWriter))
	presses   int
}

// Start serves a workspace whose bot is in the given channels, until the test ends.
func Start(t testing.TB, channels ...string) *Slack {
	s := &Slack{t: t, channels: map[string]bool{}, changed: make(chan struct{})}
	for _, channel := range channels {
		s.SetMember(channel, true)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/{method}", s.serve)
	mux.HandleFunc("/response", func(http.ResponseWriter, *http.Request) { t.Error("the response_url was used") })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.APIURL = server.URL + "/api/"
	return s
}

// Settings are the keys of slack in an orchestrator's file that lead here.
func (s *Slack) Settings() string {
	return fmt.Sprintf("slack:\n  api_url: %s\n  token: %s\n  signing_secret: %s\n  team_id: %s\n", s.APIURL, Token, SigningSecret, Team)
}

// SetMember makes a channel, with the bot in it or not.
func (s *Slack) SetMember(channel string, member bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.channels[channel] = member
}

// Intercept stands before each call from now on, to delay it, lose its answer or give another. With nil, nothing does.
func (s *Slack) Intercept(intercept func(method string, w http.ResponseWriter, serve func(http.ResponseWriter))) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// LimitRate answers as Slack does past a rate limit.
func LimitRate(w http.ResponseWriter, seconds int) {
	w.Header().Set("Retry-After", fmt.Sprint(seconds))
	w.WriteHeader(http.StatusTooManyRequests)
	_, _ = w.Write([]byte(`{"ok":false,"error":"ratelimited"}`))
}

func (s *Slack) serve(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm()
	serve := func(w http.ResponseWriter) {
		message, refusal := s.call(r)
		w.Header().Set("Content-Type", "application/json")
		switch {
		case refusal != "": // a refusal too has the status 200
			_ = json.NewEncoder(w).Encode(map[string]any{"ok": false, "error": refusal})
		case message.User != "":
			_ = json.NewEncoder(w).Encode(map[string]any{"ok": true, "message_ts": message.TS})
		default:
			_ = json.NewEncoder(w).Encode(map[string]any{"ok": true, "channel": message.Channel, "ts": message.TS})
		}
	}
	s.mu.Lock()
	intercept := s.intercept
	s.mu.Unlock()
	if intercept == nil {
		serve(w)
	} else {
		intercept(r.PathValue("method"), w, serve)
	}
}

func (s *Slack) call(r *http.Request) (m Message, refusal string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	method, form := r.PathValue("method"), r.PostForm
	m = Message{Channel: form.Get("channel"), TS: form.Get("ts"), User: form.Get("user"), Text: form.Get("text"), Raw: form.Get("blocks")}
	at := slices.IndexFunc(s.messages, func(old Message) bool { return old.Channel == m.Channel && old.TS == m.TS && old.User == "" })
	switch member, exists := s.channels[m.Channel]; {
	case !slices.Contains([]string{"chat.postMessage", "chat.update", "chat.postEphemeral"}, method):
		return m, "unknown_method"
	case form.Get("token") != Token && r.Header.Get("Authorization") != "Bearer "+Token:
		return m, "invalid_auth"
	case !exists:
		return m, "channel_not_found"
	case !member:
		return m, "not_in_channel"
	case method == "chat.update" && at < 0:
		return m, "message_not_found"
	case method == "chat.postEphemeral" && m.User == "":
		return m, "user_not_in_channel"
	case method == "chat.update" && !form.Has("blocks"): // an update that has none keeps them
		m.Raw = s.messages[at].Raw
	}
	if refusal = m.check(); refusal != "" {
		return m, refusal
	}
	if form.Get("unfurl_links") != "false" || form.Get("unfurl_media") != "false" || form.Get("parse") != "none" || form.Has("link_names") {
		s.t.Errorf("%s lets Slack find or unfurl links", method)
	}
	if method == "chat.update" {
		s.messages[at] = m
	} else {
		m.TS = fmt.Sprintf("1700000000.%06d", len(s.history))
		s.messages = append(s.messages, m)
	}
	s.history = append(s.history, m)
	close(s.changed)
	s.changed = make(chan struct{})
	return m, ""
}

// Messages returns all as they are now, oldest first.
func (s *Slack) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// History returns all that Slack has ever been sent and has taken.
func (s *Slack) History() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.history)
}

// Await returns the latest message that reads all the texts, once there is one.
func (s *Slack) Await(texts ...string) Message {
	s.t.Helper()
	for stuck := time.After(time.Minute); ; {
		s.mu.Lock()
		messages, changed := slices.Clone(s.messages), s.changed
		s.mu.Unlock()
		for _, m := range slices.Backward(messages) {
			if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(m.String(), text) }) {
				return m
			}
		}
		select {
		case <-changed:
		case <-stuck:
			s.t.Fatalf("no message reads %q among %s", texts, messages)
		}
	}
}

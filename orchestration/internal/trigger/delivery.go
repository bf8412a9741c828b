package trigger

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/callbackurl"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
)

const maxUserBytes = 256

// Firing is one tick or one delivery, as the trigger's expressions see it.
type Firing struct {
	Compiled
	variables expr.Variables
	header    Header
	body      json.RawMessage
}

// Tick returns the firing of a schedule.
func (c Compiled) Tick(due time.Time) Firing {
	return Firing{Compiled: c, variables: expr.Variables{"time": due.In(c.zone).Format(time.RFC3339)}}
}

// Delivery returns the firing of a webhook. Its body is JSON, or a form as GitHub and Slack may send.
func (c Compiled) Delivery(header Header, body []byte) (Firing, error) {
	if !json.Valid(body) && strings.HasPrefix(header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		body = formAsJSON(body)
	}
	if body = callbackurl.Hide(body); !json.Valid(body) || !utf8.Valid(body) {
		return Firing{}, contracts.Errorf(contracts.Invalid, "the body is neither JSON nor a form")
	}
	body = jsonx.Shallow(bytes.TrimSpace(body))
	headers := map[string]any{}
	for name := range header {
		headers[strings.ToLower(name)] = header.Get(name)
	}
	for _, name := range c.headerNames {
		if value, given := headers[strings.ToLower(name)]; given {
			headers[name] = value
		}
	}
	return Firing{c, expr.Variables{"body": json.RawMessage(body), "headers": headers}, header, body}, nil
}

func formAsJSON(body []byte) []byte {
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil
	} else if len(form) == 1 && form.Has("payload") {
		return []byte(form.Get("payload"))
	}
	members := map[string]string{}
	for name := range form {
		members[name] = form.Get(name)
	}
	return jsonx.Must(members)
}

func (f Firing) member(name string) string {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(f.body, &members) // any other value has none
	if value := members[name]; string(value) != "null" {
		return api.Text(value)
	}
	return ""
}

// Handshake answers a delivery with which a sender only tries the URL.
func (f Firing) Handshake() (_ api.Fired, is bool) {
	if f.Webhook.Verify == "slack" && f.member("type") == "url_verification" {
		return api.Fired{Outcome: api.FiredIgnored, Challenge: f.member("challenge")}, true
	}
	return api.Fired{Outcome: api.FiredIgnored}, f.Webhook.Verify == "github" && f.header.Get("X-GitHub-Event") == "ping"
}

// Wanted reports whether the trigger's when holds.
func (f Firing) Wanted() (bool, error) {
	if f.when == nil {
		return true, nil
	}
	holds, err := f.when.Holds(f.variables)
	return holds, invalid("when", err)
}

// DeliveryID is the same for each repeat. Without one from the trigger or the sender, equal bodies are repeats.
func (f Firing) DeliveryID() (string, error) {
	if f.id != nil {
		id, err := f.id.Key(f.variables)
		return id, invalid("id", err)
	}
	return cmp.Or(senders[f.Webhook.Verify].id(f), fmt.Sprintf("%x", sha256.Sum256(f.body))), nil
}

// ForTenant returns the tenant that the firing is for. A trigger that names one never fires for none.
func (f Firing) ForTenant() (string, error) {
	if f.tenant == nil {
		return "", nil
	}
	value, err := f.tenant.Fill(f.variables)
	tenant := api.Text(value)
	if err == nil && (tenant == "" || string(value) == "null" || strings.ContainsAny(string(value[:1]), "{[")) {
		err = errors.New("it is empty, or neither text nor a number")
	}
	return tenant, invalid("tenant", cmp.Or(err, access.CheckTenant(tenant)))
}

// Work is the task that a firing asks for.
type Work struct {
	api.Origin
	Input     string
	Arguments json.RawMessage
	// Thread is "" if the firing starts a task of its own.
	Thread string
}

// Work fills in the trigger's templates.
func (f Firing) Work() (w Work, first error) {
	fill := func(key string, template *expr.Template) json.RawMessage {
		if template == nil {
			return nil
		}
		value, err := template.Fill(f.variables)
		if string(value) == "null" {
			err = fmt.Errorf("it is null")
		}
		first = cmp.Or(first, invalid(key, err))
		return value
	}
	w.Input, w.Arguments = api.Text(fill("input", f.input)), fill("args", f.args)
	w.Origin = api.Origin{User: api.Text(fill("user", f.user)), Context: fill("context", f.context), TimeZone: f.TimeZone}
	if len(w.User) > maxUserBytes {
		first = cmp.Or(first, invalid("user", fmt.Errorf("it has over %d bytes", maxUserBytes)))
	}
	if f.thread != nil && first == nil {
		thread, err := f.thread.Key(f.variables)
		// One user's words must not go into a task that acts for another, and a task's context never changes.
		w.Thread, first = string(jsonx.Must([]string{Submitter(f.Name), f.Agent, w.User, string(w.Context), thread})), invalid("thread", err)
	}
	return w, first
}

// Outcome is what a firing says of an accepted call. Value is its result, or its error.
func (f Firing) Outcome() (key string, outcome contracts.Outcome, value json.RawMessage, err error) {
	if outcome, err = f.ends.Of(f.variables); outcome == contracts.Unknown {
		return "", outcome, nil, invalid("finishes", err)
	}
	key, keyErr := f.key.Key(f.variables)
	if outcome == contracts.Succeeded {
		value, err = f.result.Value(f.variables)
	} else {
		value, err = f.failure.Value(f.variables)
	}
	return key, outcome, value, invalid("finishes", cmp.Or(keyErr, err))
}

func invalid(key string, err error) error {
	if err == nil {
		return nil
	}
	return contracts.Errorf(contracts.Invalid, "the trigger's %s cannot be worked out: %s", key, text.Clip(err.Error(), maxErrorBytes))
}

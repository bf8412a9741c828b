package conformance

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

const (
	// greeting is the text of most calls.
	greeting = `Grüße, "world" 😀`
	// settle is how long a case watches for a handler that must not begin.
	settle = 500 * time.Millisecond

	shownBytes = 200
)

type object = map[string]any

// attempt is one that the suite offers, with all that the worker has said about it.
type attempt struct {
	*rig
	call    string
	number  int
	started contracts.Started
	given   map[string][]byte
	// changes turn the usual answer to a verb into the one that the case is about.
	changes map[contracts.Verb]change

	// offers are places in the stream, and replies what NATS was told about them.
	offers   []uint64
	replies  []string
	requests []request
	// token has been granted the attempt, and report is its first confirmed finish.
	token  string
	report *contracts.Finish
	chunks map[int][]byte
	stored map[string]contracts.Upload
}

type change func(q request, usual any) any

func always(answer any) change { return func(request, any) any { return answer } }

// atFirst gives the answer once, and then the usual ones.
func atFirst(answer any) change {
	given := false
	return func(_ request, usual any) any {
		if given {
			return usual
		}
		given = true
		return answer
	}
}

// newAttempt prepares a call whose handler does what docs/conformance.md says of do.
func (r *rig) newAttempt(do string, more object) *attempt {
	a := &attempt{
		rig: r, call: "call_" + strings.ToLower(rand.Text()), number: 1,
		changes: map[contracts.Verb]change{}, chunks: map[int][]byte{}, stored: map[string]contracts.Upload{},
	}
	arguments := object{"do": do, "text": greeting, "count": 1, "until": a.releasePath()}
	for name, value := range more {
		arguments[name] = value
	}
	a.started = contracts.Started{
		Action: contracts.Run, Arguments: jsonx.Must(arguments), Task: "task_conformance", Callback: "https://callyard.invalid/callback",
		Timeout: contracts.ToMillis(10 * time.Minute), Lease: contracts.ToMillis(contracts.Lease),
	}
	if r.hasConnection() {
		a.started.AccessToken = "user/" + rand.Text()
	}
	r.attempts = append(r.attempts, a)
	return a
}

// offer has a field that no worker knows, as one of a later release may.
func (a *attempt) offer() *attempt {
	offer := object{"call": a.call, "attempt": a.number, "queued_at": time.Now().UTC(), "added_later": true}
	stored, err := a.nats.js.Publish(a.ctx, contracts.VerbCall.Subject(Tool), jsonx.Must(offer))
	a.must(err, "publishing an offer")
	a.offers = append(a.offers, stored.Sequence)
	return a
}

// begin offers the attempt, and returns when its handler runs.
func (a *attempt) begin() *attempt {
	a.offer()
	a.await("the handler to write the call's id to $"+LogVariable, func() bool { return a.runs() > 0 })
	return a
}

func (a *attempt) releasePath() string { return filepath.Join(a.folder, a.call) }

// release lets a waiting handler return.
func (a *attempt) release() {
	a.must(os.WriteFile(a.releasePath(), nil, 0o600), "releasing the handler")
}

// runs is how often the handler has begun the call.
func (a *attempt) runs() int {
	log, err := os.ReadFile(a.logPath())
	a.must(err, "reading the handler's log")
	return strings.Count(string(log), a.call)
}

func (a *attempt) sent(verb contracts.Verb) []request {
	return slices.DeleteFunc(slices.Clone(a.requests), func(q request) bool { return q.verb != verb })
}

// next waits for one more request of the verb.
func (a *attempt) next(verb contracts.Verb, what string) request {
	before := len(a.sent(verb))
	a.await(what, func() bool { return len(a.sent(verb)) > before })
	return a.sent(verb)[before]
}

// tokens are those of the starts, each once.
func (a *attempt) tokens() (tokens []string) {
	for _, q := range a.sent(contracts.VerbStart) {
		if !slices.Contains(tokens, q.Token) {
			tokens = append(tokens, q.Token)
		}
	}
	return tokens
}

// acknowledged waits until NATS has been told of so many offers. An empty reply is NATS's other way to say +ACK.
func (a *attempt) acknowledged(offers int) {
	a.await("+ACK in answer to each offer", func() bool {
		return len(slices.DeleteFunc(slices.Clone(a.replies), func(reply string) bool { return reply != "" && reply != "+ACK" })) >= offers
	})
}

func (a *attempt) awaitReport() contracts.Finish {
	a.await("finish", func() bool { return a.report != nil })
	return *a.report
}

// ends requires an outcome, and that the handler has begun so many times.
func (a *attempt) ends(outcome contracts.Outcome, runs int) contracts.Finish {
	report := a.awaitReport()
	a.require(report.Outcome == outcome, "finish said %s", describe(report))
	a.require(a.runs() == runs, "the handler began %d times, and not %d", a.runs(), runs)
	return report
}

// returns requires that the handler has run once, with this result.
func (a *attempt) returns(want any) contracts.Finish {
	report := a.ends(contracts.Succeeded, 1)
	a.requireResult(report, want)
	return report
}

func (a *attempt) requireResult(report contracts.Finish, want any) {
	var got, wanted any
	_ = jsonx.Unmarshal(jsonx.Must(want), &wanted)
	a.require(jsonx.Unmarshal(report.Result, &got) == nil && jsonx.Equal(got, wanted), "the result was %s, and not %s", clip(report.Result), clip(jsonx.Must(want)))
}

func (a *attempt) requireNotBegun(when string) {
	a.require(a.runs() == 0, "the handler began %s", when)
}

func describe(report contracts.Finish) string {
	if report.Error != nil {
		return fmt.Sprintf("%s, with the message %q", report.Outcome, text.Clip(report.Error.Message, shownBytes))
	}
	return string(report.Outcome)
}

func clip(value json.RawMessage) string { return text.Clip(string(value), shownBytes) }

package call

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/text"
)

// The ways in which an outcome arrives. Another is a trigger's name.
const (
	ViaURL    = "url"
	ViaPoll   = "poll"
	viaWorker = "worker"

	maxResponseBytes = 32 << 10
	maxQuoteBytes    = 2000
	// maxOtherReports bounds what a sender can add to the record of a call that has its outcome.
	maxOtherReports = 16
	// pollShare makes polls rarer as the wait grows, so that one of days adds about a thousand to the record.
	pollShare = 100
)

// CallbackTerms are those of a tool that may finish later. They are zero for any other.
type CallbackTerms struct {
	Expires    contracts.Millis `json:"expires_ms,omitempty"`
	Background bool             `json:"background,omitempty"`
	PollEvery  contracts.Millis `json:"poll_every_ms,omitempty"`
}

func callbackTermsOf(callback *contracts.Callback) (terms CallbackTerms) {
	if callback != nil {
		terms.Expires, terms.Background = callback.Expires, callback.Background
	}
	if callback != nil && callback.Poll != nil {
		terms.PollEvery = callback.Poll.Every
	}
	return terms
}

// MayFinishLater reports whether the call's tool has a callback.
func (t Terms) MayFinishLater() bool { return t.Callback.Expires > 0 }

// Later is how far the wait for an accepted call's outcome has come.
type Later struct {
	ExpiresAt time.Time     `json:"expires_at,omitzero"`
	Poll      policy.LookUp `json:"poll,omitzero"`
	// Polling says that a poll is under way, and Said is what the last one has found.
	Polling bool   `json:"polling,omitempty"`
	Said    string `json:"said,omitempty"`
	// EndedVia and EndedWith are the way and the digest of the report that has ended the call. Others has the digests of the rest.
	EndedVia  string   `json:"ended_via,omitempty"`
	EndedWith string   `json:"ended_with,omitempty"`
	Others    []string `json:"others,omitempty"`
}

func (m *machine) awaitCallback(response api.Value) {
	m.enter(Accepted, m.Callback.Expires.Duration())
	m.Later.ExpiresAt = m.Due
	shown := jsonx.Shallow(response)
	if len(shown) > maxResponseBytes {
		shown = jsonx.Must(text.Clip(api.Text(shown), maxResponseBytes))
	}
	m.do(Record{&api.CallAccepted{Tool: m.Tool, Response: shown, ExpiresAt: m.Due}}, AwaitCallback{response})
}

// Expect follows [AwaitCallback], with what the tool's expressions have made of the first response.
type Expect struct {
	Poll  policy.LookUp
	Fault error
}

func (in Expect) apply(m *machine) error {
	switch {
	case m.State != Accepted:
	case in.Fault != nil:
		m.giveUp(contracts.Errorf(contracts.ToolError, "The call was accepted, but its response does not say how to find the outcome: %v", in.Fault))
	case in.Poll.Tool != "" && m.Cancelled:
		m.giveUp(errCannotPoll)
	case in.Poll.Tool != "":
		m.Later.Poll = in.Poll
		m.pollLater()
	}
	return nil
}

var errCannotPoll = contracts.Errorf(contracts.Cancelled, "The call was accepted, and after the cancel nothing polls for its outcome.")

func (m *machine) pollLater() {
	m.Due = m.now.Add(max(m.Callback.PollEvery.Duration(), m.now.Sub(m.Since)/pollShare))
	if m.Due.After(m.Later.ExpiresAt) {
		m.Due = m.Later.ExpiresAt
	}
}

// pollOrExpire is what falls due for an accepted call.
func (m *machine) pollOrExpire() {
	if m.now.Before(m.Later.ExpiresAt) {
		m.Later.Polling, m.Due = true, m.Later.ExpiresAt
		m.do(LookUp{ForPoll})
		return
	}
	m.giveUp(contracts.Errorf(contracts.Timeout, "The call was accepted, and no outcome came within %s.%s", m.Callback.Expires.Duration(), m.Later.Said))
}

func (m *machine) stopPolling() {
	if m.Later.Polling {
		m.do(DropLookUps{})
	}
	m.Later.Polling, m.Later.Poll, m.Later.Said = false, policy.LookUp{}, ""
}

// Polled is the end of a poll.
type Polled struct {
	Outcome contracts.Outcome
	Result  api.Value
	// Said is its result or error, in words for a person.
	Said string
	// Last says that polling again is no use.
	Last bool
}

func (in Polled) apply(m *machine) error {
	if !m.Later.Polling {
		return nil
	}
	m.Later.Polling, m.Later.Said = false, " "+in.Said
	report := CalledBack{Via: ViaPoll, Retry: m.UncountedAttempts, Result: in.Result}
	switch in.Outcome {
	case contracts.Succeeded:
		return report.apply(m)
	case contracts.Failed:
		report.Error = contracts.Errorf(contracts.ToolError, "The call was accepted, and has since failed. %s", in.Said)
		return report.apply(m)
	}
	if in.Last {
		m.giveUp(contracts.Errorf(contracts.ToolError, "The call was accepted, but it cannot be polled. %s", in.Said))
	} else {
		m.pollLater()
	}
	return nil
}

// CalledBack is the outcome of a call that may finish later. It counts in any state, since it can overtake the worker's report.
type CalledBack struct {
	Via    string           `json:"via"`
	Result api.Value        `json:"result,omitempty"`
	Error  *contracts.Error `json:"error,omitempty"`
	// Retry is the call's UncountedAttempts when the attempt was made that this is about.
	Retry int `json:"-"`
}

func (in CalledBack) apply(m *machine) error {
	event := &api.CallReported{Tool: m.Tool, Via: in.Via, Outcome: contracts.Succeeded, Contradicts: m.IsContradictedBy(in)}
	said := api.Text(in.Result)
	if in.Error != nil {
		event.Outcome, said = contracts.Failed, in.Error.Message
	}
	switch digest := in.digest(); {
	case m.State != Ended && !in.isOutdated(m.Call):
		m.closeAs, m.Later.EndedVia, m.Later.EndedWith = api.Settled, in.Via, digest
		if m.do(Record{event}); in.Error != nil {
			m.fail(in.Error)
		} else {
			m.succeed(in.Result)
		}
	case !event.Contradicts && !in.isOutdated(m.Call), slices.Contains(m.Later.Others, digest), len(m.Later.Others) >= maxOtherReports:
	default:
		m.Later.Others, event.Said = append(slices.Clip(m.Later.Others), digest), text.Clip(said, maxQuoteBytes)
		if m.do(Record{event}); in.Error == nil {
			// The result stands, but totals and an undo must reckon with the effect.
			m.Attempts[len(m.Attempts)-1].Outcome = contracts.Succeeded
		}
	}
	return nil
}

// isOutdated is true of a failure that says nothing of the retry which a person has ordered since.
func (in CalledBack) isOutdated(c Call) bool {
	return in.Error != nil && in.Retry != c.UncountedAttempts
}

func (in CalledBack) digest() string {
	if in.Error != nil {
		return fmt.Sprint("failed ", in.Retry)
	}
	sum := sha256.Sum256(jsonx.Canonical(in.Result))
	return fmt.Sprintf("%x", sum[:12])
}

// IsContradictedBy compares results only at the call's URL. A provider's webhooks and its reads describe one outcome in many ways.
func (c Call) IsContradictedBy(in CalledBack) bool {
	if c.State != Ended || in.isOutdated(c) {
		return false
	}
	return c.Succeeded != (in.Error == nil) || c.Succeeded && in.Via == ViaURL && c.Later.EndedVia == ViaURL && c.Later.EndedWith != in.digest()
}

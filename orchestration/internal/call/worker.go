package call

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// reportGrace lets a handler that honours its deadline report for itself.
const reportGrace = time.Second

// Start is a worker's request to run. [Call.Grants] holds the answer.
type Start contracts.Start

func (in Start) apply(m *machine) error {
	if m.Awaits(in.Claim) {
		m.Attempts = append(m.Attempts, Attempt{Token: in.Token})
		m.enter(Running, m.Timeout.Duration()+reportGrace)
		m.do(Record{&api.AttemptStarted{Tool: m.Tool, Attempt: in.Attempt, Worker: in.Worker}})
	}
	if m.Grants(in.Claim) {
		m.Lease = m.now.Add(contracts.Lease)
	}
	return nil
}

// Renew is a worker's word that its handler still runs. [Call.Wants] holds the answer.
type Renew contracts.Claim

func (in Renew) apply(m *machine) error {
	if claim := contracts.Claim(in); m.isLatest(claim) && m.Unfinished(claim) {
		m.Lease = m.now.Add(contracts.Lease)
	}
	return nil
}

// Finish is a worker's report, with its whole result.
type Finish contracts.Finish

func (in Finish) apply(m *machine) error {
	if !m.Unfinished(in.Claim) {
		return nil
	}
	onlyAccepted := in.Accepted && in.Outcome == contracts.Succeeded
	if in.complete(m.Effect); onlyAccepted && m.MayFinishLater() {
		in.Outcome, in.Error = contracts.Accepted, nil
	}
	if in.Outcome == contracts.Unknown && len(in.Questions) > 0 {
		in.Outcome, in.Error = contracts.Asked, nil
	}
	m.Attempts[in.Attempt-1].Finished = true
	m.endAttempt(in.Attempt, in.Outcome, in.Error, in.Detail)
	latest := m.isLatest(in.Claim)
	if latest {
		m.Lease = time.Time{}
	}
	switch {
	case m.State == Ended && m.Later.EndedVia != "" && in.Outcome == contracts.Succeeded && !m.Succeeded:
		return CalledBack{Via: viaWorker, Result: in.Result}.apply(m)
	case m.State == Ended:
	case in.Outcome == contracts.Succeeded:
		if onlyAccepted {
			m.Note = strings.TrimSpace(m.Note + " The service has only accepted this. It may not be done yet, and may still fail, so do not say that it is done.")
		}
		// Any attempt's success is the call's: the effect has happened.
		m.succeed(in.Result)
	case latest && in.Outcome == contracts.Accepted:
		m.awaitCallback(in.Result)
	case !latest || m.State != Running && m.State != Unknown:
	case in.Outcome == contracts.Asked:
		m.awaitAnswers(in.Questions, in.State)
	case in.Outcome == contracts.Failed:
		m.fail(in.Error)
	case m.State == Running && in.Outcome == contracts.NoEffect && in.TokenRefused && m.Connection != "":
		m.retryWithNewToken(in.Error)
	case m.State == Running || in.Outcome == contracts.NoEffect:
		m.retryOrGiveUp(in.Outcome, in.Error, in.RetryAfter.Duration())
	}
	return nil
}

// complete gives the report the result or the error that its outcome needs.
func (in *Finish) complete(effect contracts.Effect) {
	switch {
	case in.Outcome != contracts.Succeeded:
		in.Error = cmp.Or(in.Error, contracts.Errorf(contracts.ToolError, "The tool reported an error."))
	case in.DroppedBytes > 0:
		size := fmt.Sprintf("result has at least %d bytes, and the limit is %d (16 MiB).", in.DroppedBytes, contracts.MaxResultBytes)
		if effect == contracts.Read {
			in.Outcome, in.Error = contracts.Failed, contracts.Errorf(contracts.TooLarge, "The %s Ask for less.", size)
			return
		}
		// An error would make the model repeat the effect.
		in.Result = jsonx.Must("The call succeeded, but its result was too large to keep: the " + size)
	case in.Result == nil:
		in.Result = api.Value("null")
	}
}

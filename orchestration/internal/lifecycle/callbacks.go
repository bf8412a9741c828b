package lifecycle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/callbackurl"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Callback is the outcome of a call that may finish later. [Outcome.Callback] is the answer.
type Callback struct {
	Call string
	call.CalledBack
}

// CallbackAnswer is how a report compares with the outcome that its call had already, if it had one.
type CallbackAnswer struct{ Repeated, Contradicts bool }

func (in Callback) apply(c *change) error {
	subject, err := c.call(in.Call)
	if err != nil {
		return err
	}
	contradicts := subject.IsContradictedBy(in.CalledBack)
	c.out.Callback = CallbackAnswer{Repeated: subject.State == call.Ended && !contradicts, Contradicts: contradicts}
	_, err = c.step(subject, in.CalledBack)
	return err
}

// Progress is a tool's word of how far a call has come.
type Progress struct{ Call, Text string }

func (in Progress) apply(c *change) error {
	return c.stepByID(in.Call, call.Progressed(callbackurl.Hide(in.Text)))
}

// callbackURL is "" for a call that must end with its attempt.
func (c *change) callbackURL(subject call.Call) string {
	if !subject.MayFinishLater() {
		return ""
	}
	return callbackurl.Make(c.env.PublicURL, subject.ID, callbackurl.Secret(c.task.Salt, subject.ID, subject.UncountedAttempts))
}

// awaitCallback prepares the ways in which an accepted call can end.
func (c *change) awaitCallback(subject *call.Call, response api.Value) error {
	tool, err := c.toolOf(*subject)
	if err != nil {
		return err
	}
	key, pollArgs, fault := tool.Rules.AfterResponse(subject.ID, subject.Arguments, response)
	expect, id := call.Expect{Fault: fault}, subject.ID
	if pollArgs != nil {
		expect.Poll = policy.LookUp{Tool: tool.Callback.Poll.Call, Arguments: pollArgs}
	}
	if key != "" {
		expect.Fault = cmp.Or(fault, c.awaitWebhook(*subject, key))
	}
	if subject.Callback.Background {
		c.afterwards(func() error { return c.goOnWithoutAccepted(id) })
	}
	*subject, err = c.step(*subject, expect)
	return err
}

// awaitWebhook lets a trigger find the call by its key, and takes what has come for that key already.
// A key that two calls have finishes neither, since a webhook does not say which of them it is about.
func (c *change) awaitWebhook(subject call.Call, key string) (fault error) {
	c.out.CallbackKeys = append(c.out.CallbackKeys, state.CallbackKey{Tool: subject.Tool, Key: key, Call: subject.ID, Retry: subject.UncountedAttempts})
	use, _ := need.GetOrGuess(&c.asker, need.CallbackKey{Tool: subject.Tool, Key: key}, need.KeyUse{}) // it is never refused
	if slices.ContainsFunc(use.Calls, func(id string) bool { return id != subject.ID }) {
		return errors.New("another call has the same key, so choose a callback.key that is unique")
	}
	for _, report := range use.Early {
		report.Retry = subject.UncountedAttempts
		c.afterwards(func() error { return c.stepByID(subject.ID, report) })
	}
	return nil
}

func (c *change) goOnWithoutAccepted(id string) error {
	subject, err := c.call(id)
	if err != nil || subject.State != call.Accepted || subject.Cancelled {
		return err
	}
	return c.goOnWithout(subject, "This was accepted, and has not finished yet.")
}

func (c *change) finishPoll(parent, lookUp call.Call, report call.Report) error {
	tool, err := c.toolOf(parent)
	if err != nil {
		return err
	}
	found := call.Polled{Outcome: contracts.Unknown, Result: report.Result, Said: saidBy(lookUp, report)}
	if report.Error != nil {
		// Its worker may yet register the tool, but no later poll would pass the same checks.
		found.Last = len(lookUp.Attempts) == 0 && slices.Contains([]contracts.Code{contracts.Denied, contracts.InvalidArguments}, report.Error.Code) ||
			userWouldNotConnect(lookUp, report.Error)
	} else {
		if found.Outcome, err = tool.Rules.Polled(parent.Arguments, report.Result); err != nil {
			found.Said += " The poll's condition could not read that: " + err.Error()
		}
	}
	c.task.Untrusted = c.task.Untrusted || lookUp.Untrusted && found.Outcome != contracts.Unknown
	_, err = c.step(parent, found)
	return err
}

// saidBy puts a look-up's end into words for a person.
func saidBy(lookUp call.Call, report call.Report) string {
	verb, said := "said", string(report.Result)
	if report.Error != nil {
		verb, said = "failed", report.Error.Message
	}
	return fmt.Sprintf("The look-up with %s %s: %s", lookUp.Tool, verb, text.Clip(cmp.Or(said, "null"), maxSaidBytes))
}

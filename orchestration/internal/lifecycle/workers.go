package lifecycle

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"
	"unicode/utf8"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/callbackurl"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/evaluation"
	"callyard.dev/callyard/orchestration/internal/need"
)

const (
	// busyDelay is how soon a worker asks again when the tool has no free place.
	busyDelay     = 100 * time.Millisecond
	shortestDelay = 250 * time.Millisecond
	longestDelay  = 5 * time.Second
)

// Start is a worker's request to run an attempt. [Outcome.Started] is the answer.
type Start contracts.Start

func (in Start) apply(c *change) error {
	subject, err := c.call(in.Call)
	if err != nil {
		return err
	}
	if subject.Awaits(in.Claim) && !admission.Stands(subject, *c.task, c.env.Definitions) {
		if err := c.judgeAgain(&subject, true); err != nil {
			return err
		}
	}
	if subject.Awaits(in.Claim) {
		later, err := c.holdBack(subject, in)
		if err != nil {
			return err
		} else if later != nil {
			c.out.Started = *later
			return nil
		}
	}
	subject, err = c.step(subject, call.Start(in))
	c.out.Started = contracts.Started{Action: contracts.Skip}
	if subject.Grants(in.Claim) {
		c.out.Started = contracts.Started{
			Action: contracts.Run, Arguments: subject.Arguments, Task: c.task.ID, User: c.task.User, Tenant: c.task.Tenant, Sensitive: subject.Sensitive,
			Timeout: subject.Timeout, Lease: contracts.ToMillis(contracts.Lease), Callback: c.callbackURL(subject),
			Sandbox: evaluation.SandboxOf(c.task.EvaluationOrZero(), subject),
		}
		if started := &c.out.Started; in.Asks {
			started.AskFor, started.State, started.Answers = subject.AskFor(), subject.Dialogue.WorkerState, subject.Dialogue.Answers
		}
		if err == nil {
			c.out.Started.Files, err = c.filesOf(subject)
		}
	}
	return err
}

// holdBack returns the answer "later" if this worker should not start the call now, and else nil.
func (c *change) holdBack(subject call.Call, worker Start) (*contracts.Started, error) {
	// The longer an offer has found no taker, the less often it is tried.
	later := &contracts.Started{Action: contracts.Later, Delay: contracts.ToMillis(min(shortestDelay+c.env.Now.Sub(subject.Since)/10, longestDelay))}
	if subject.Effect == contracts.Write && !subject.Lease.IsZero() {
		return later, nil // a retry was ordered, and then the first attempt turned out to be alive
	}
	if len(subject.Dialogue.Answers) > 0 && !worker.Asks {
		return later, nil // it would begin anew what an earlier attempt has begun
	}
	if evaluation.SandboxOf(c.task.EvaluationOrZero(), subject) != "" && !worker.Sandboxes {
		return later, nil // it would drop the name, and work on the real data
	}
	if worker.Version != subject.ToolVersion {
		theirs, err := c.toolVersion(definition.Ref{Kind: definition.KindTool, Name: subject.Tool, Version: worker.Version})
		if errors.Is(err, contracts.NotFound) || err == nil && !canRun(theirs, subject) {
			return later, nil
		} else if err != nil {
			return nil, err
		}
	}
	wait, err := c.countAgainstLimits(subject.Tool)
	if wait > 0 {
		return &contracts.Started{Action: contracts.Later, Delay: contracts.ToMillis(wait), Busy: true}, err
	}
	return nil, err
}

// canRun reports whether another version of the tool accepts the admitted
// bytes, and is no less safe than the version that policy judged. One with no callback may take accepted for done.
func canRun(version definition.Tool, subject call.Call) bool {
	_, err := version.Schema.Check(subject.Arguments)
	return err == nil && version.Connection == subject.Connection &&
		!policy.Safer(subject.Effect, version.Effect) && (version.Callback != nil || !subject.MayFinishLater())
}

// countAgainstLimits counts one start against the tool's limits, or says how long to wait.
func (c *change) countAgainstLimits(name string) (wait time.Duration, err error) {
	tool, err := c.env.Definitions.Tool(name)
	if err != nil || tool.MaxConcurrent == 0 && tool.CallsPerSecond == 0 {
		return 0, err
	}
	use, err := need.Get(&c.asker, need.ToolUse{Tool: name})
	switch {
	case err != nil:
		return 0, err
	case tool.MaxConcurrent > 0 && use.Running >= tool.MaxConcurrent:
		return busyDelay, nil
	case tool.CallsPerSecond > 0 && use.NextStart.After(c.env.Now):
		return use.NextStart.Sub(c.env.Now), nil
	case tool.CallsPerSecond > 0:
		put(&c.out.NextStarts, name, c.env.Now.Add(time.Duration(float64(time.Second)/tool.CallsPerSecond)))
	}
	return 0, nil
}

// Finish is a worker's report of an attempt, however late.
type Finish contracts.Finish

func (in Finish) apply(c *change) error {
	subject, err := c.call(in.Call)
	if err != nil || !subject.Unfinished(in.Claim) {
		return err
	}
	if in.Chunks > 0 {
		chunks, err := need.Get(&c.asker, need.Chunks{Claim: in.Claim})
		if err != nil {
			return err
		}
		if in.Result = bytes.Join(chunks, nil); len(chunks) != in.Chunks || !json.Valid(in.Result) {
			return contracts.Errorf(contracts.Invalid, "%d of %d chunks have arrived, and they must join into one JSON value", len(chunks), in.Chunks)
		}
		if size := len(api.Text(in.Result)); size > contracts.MaxResultBytes {
			in.Result, in.DroppedBytes = nil, size
		}
	}
	if !utf8.Valid(in.Result) {
		in.Result = jsonx.FromOutput(in.Result)
	}
	if in.Outcome == contracts.Succeeded {
		c.giveUploads(&subject, in)
	}
	_, err = c.step(subject, call.Finish(callbackurl.HideInReport(contracts.Finish(in))))
	return err
}

// CheckLease tells one call the time, which gives up an attempt whose worker has gone silent.
type CheckLease struct{ Call string }

func (in CheckLease) apply(c *change) error {
	return c.tickCall(in.Call)
}

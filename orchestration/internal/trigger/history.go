package trigger

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

const (
	defaultRuns, defaultPer = 600, time.Minute
	// missedAfter is how late a tick may be before it counts as missed.
	missedAfter = time.Minute

	maxErrors, maxErrorBytes = 5, 500
)

// History is what the record keeps of a trigger's runs.
type History struct {
	LastRun api.TriggerRun     `json:"last_run,omitzero"`
	Errors  []api.TriggerError `json:"errors,omitempty"`
	// LastTick is the latest run that a tick has started.
	LastTick api.TriggerRun `json:"last_tick,omitzero"`
	// PaidUntil is when the runs so far would have ended, had they come evenly at the limit of their rate.
	PaidUntil time.Time `json:"paid_until,omitzero"`
}

// AddError keeps the latest few.
func (h *History) AddError(now time.Time, cause contracts.Error) {
	cause.Message = text.Clip(cause.Message, maxErrorBytes)
	h.Errors = slices.Insert(h.Errors, 0, api.TriggerError{Time: now, Error: cause})
	h.Errors = h.Errors[:min(len(h.Errors), maxErrors)]
}

// ErrRateLimit comes with the refusal of a run that is past the trigger's own limit.
var ErrRateLimit = errors.New("past the rate limit")

// Count takes one run from the trigger's limit.
func (c Compiled) Count(h *History, now time.Time) error {
	runs, per := *cmp.Or(c.RateLimit.Runs, new(defaultRuns)), cmp.Or(time.Duration(c.RateLimit.Per), defaultPer)
	owed := min(max(h.PaidUntil.Sub(now), 0), per) + per/time.Duration(runs)
	if owed > per {
		return errors.Join(contracts.Errorf(contracts.Overloaded, "the trigger is past its rate_limit of %d runs in %s", runs, per), ErrRateLimit)
	}
	h.PaidUntil = now.Add(owed)
	return nil
}

// CheckTick refuses one that was missed or that overlaps, as the trigger says. lastTask is the status of h.LastTick's, if that is known.
func (c Compiled) CheckTick(h History, lastTask api.Status, due, now time.Time) error {
	skipped := func(code contracts.Code, why string, args ...any) error {
		return contracts.Errorf(code, "the tick of %s was skipped, because "+why, append([]any{due.In(c.zone).Format(time.RFC3339)}, args...)...)
	}
	switch {
	case c.Missed == missedSkip && now.Sub(due) > missedAfter:
		return skipped(contracts.Expired, "it came %s late", now.Sub(due).Round(time.Second))
	case c.Missed != missedAll && h.LastTick.Time.After(due):
		return skipped(contracts.Expired, "it was missed, and %s has made up for it", h.LastTick.Task)
	case c.Overlap != overlapAllow && lastTask != "" && !lastTask.Ended():
		return skipped(contracts.StillRunning, "%s is still %s", h.LastTick.Task, lastTask)
	}
	return nil
}

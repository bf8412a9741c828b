package lifecycle

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/state"
)

// updateTotals keeps a call in its totals for as long as it counts. Its window begins when it is admitted, and again when it starts.
func (c *change) updateTotals(before, after call.Call) error {
	totals, err := c.env.Definitions.Totals()
	totals = slices.DeleteFunc(totals, func(total policy.CompiledTotal) bool { return !total.Tools.Match(after.Tool) })
	if len(totals) == 0 {
		return err
	}
	counted, counts := before.Counts(), after.Counts()
	edited, started := !bytes.Equal(before.Arguments, after.Arguments), len(after.Attempts) > len(before.Attempts)
	if counted && (!counts || edited) {
		err = c.changeEntries(totals, before, true)
	}
	if counts && (!counted || edited || started) {
		err = errors.Join(err, c.changeEntries(totals, after, false))
	}
	return err
}

func (c *change) changeEntries(totals []policy.CompiledTotal, subject call.Call, remove bool) error {
	tool, err := c.toolOf(subject)
	if err != nil {
		return err
	}
	for _, total := range totals {
		entry, has := admission.EntryOf(total, subject, tool, *c.task)
		entry.At, entry.Removed = c.env.Now, remove
		switch {
		case !has:
		case c.task.IsReal():
			c.out.Entries = append(c.out.Entries, entry)
		default:
			c.pretend(entry)
		}
	}
	return nil
}

// pretend keeps an entry in the task, where only its own later calls see it.
func (c *change) pretend(entry state.Entry) {
	c.task.Counted = slices.DeleteFunc(slices.Clone(c.task.Counted), func(earlier state.Entry) bool {
		return earlier.Total == entry.Total && earlier.Call == entry.Call
	})
	if !entry.Removed {
		c.task.Counted = append(c.task.Counted, entry)
	}
}

func (v view) Total(total policy.CompiledTotal, key, apartFrom string) admission.Standing {
	c, wanted := v.c, need.Total{Total: state.TotalOf(total), Key: key, Window: time.Duration(total.Window)}
	// An evaluation must give the same result on any day, and its submitter may not read real tasks.
	stored := need.Sum{Amount: c.task.EvaluationOrZero().Totals[total.Name]}
	if c.task.Evaluation == nil {
		stored, _ = need.GetOrGuess(&c.asker, wanted, stored) // a sum is never refused
	}
	sum, parts := stored.Amount, map[string]decimal.Decimal{}
	maps.Copy(parts, stored.OfOpenCalls)
	for _, entry := range slices.Concat(c.task.Counted, c.out.Entries) {
		tooOld := wanted.Window > 0 && c.env.Now.Sub(entry.At) >= wanted.Window
		if entry.Total != wanted.Total || entry.Key != key || tooOld {
			continue
		}
		sum = sum.Sub(parts[entry.Call])
		if delete(parts, entry.Call); !entry.Removed {
			sum, parts[entry.Call] = sum.Add(entry.Amount), entry.Amount
		}
	}
	own, includes := parts[apartFrom]
	return admission.Standing{Others: sum.Sub(own), Includes: includes, Counting: stored.Counting}
}

package signed

import (
	"fmt"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
)

// clockSlack allows for a slow commit, and for replicas whose clocks differ.
const clockSlack = 5 * time.Minute

// Task checks one task against all that has been signed of it.
func (v *Verifier) Task(t api.SignedTask) {
	// A head counts only as part of a valid checkpoint. [Verifier.Result] finds out whether it really is one.
	t.Heads = slices.DeleteFunc(slices.Clone(t.Heads), func(h api.SignedHead) bool { return v.valid[h.Checkpoint] == nil })
	for _, h := range t.Heads {
		c := v.valid[h.Checkpoint]
		c.found = AddHead(c.found, t.Task, h)
	}
	var problem string
	if t.Chain != nil {
		v.result.Tasks++
		problem = v.judgeStored(t)
	} else if len(t.Heads) > 0 {
		problem = v.judgeDeleted(t)
	}
	if problem != "" {
		v.fault(t.Task, "%s", problem)
	}
}

func (v *Verifier) judgeStored(t api.SignedTask) (problem string) {
	if t.Chain.AlteredAt != 0 {
		return Alteration(*t.Chain)
	}
	erasure, hasReceipt := v.receipt(Erasure, t.Task, t.Erasure)
	var last api.SignedHead
	for _, last = range t.Heads {
		people := t.Now.People
		if t.Now.Erased && !last.Erased {
			people = erasure.People
		}
		switch {
		case last.Found != last.Head:
			return notAsSigned(last.Found, last.Events, last.Checkpoint)
		case last.Origin != t.Now.Origin || hasReceipt && last.Origin != erasure.Origin:
			return fmt.Sprintf("has another tenant or agent, or is another kind of task, than in checkpoint %d", last.Checkpoint)
		case t.Now.Erased && !last.Erased && !hasReceipt:
			return "passes for erased, and no orchestrator with the signing key has erased it"
		case people != "" && last.People != people: // the receipt of a repeated erasure names nobody
			return fmt.Sprintf("has another user, submitter or context than in checkpoint %d", last.Checkpoint)
		}
	}
	if last.Events < t.Now.Events {
		if t.UpdatedAt.Before(v.covers.Add(-clockSlack)) {
			return fmt.Sprintf("was kept out of the checkpoints, from event %d on", last.Events+1)
		}
		v.result.Unsigned++
	}
	return ""
}

// judgeDeleted does not take retention's word for a task's age, since retention has read that in the database.
func (v *Verifier) judgeDeleted(t api.SignedTask) (problem string) {
	last := t.Heads[len(t.Heads)-1]
	deletion, hasReceipt := v.receipt(Deletion, t.Task, t.Deletion)
	idleSince := time.UnixMicro(last.IdleSince)
	if len(t.Heads) > 1 { // only a task that is new to the checkpoints can have been idle for longer than they know
		idleSince = v.valid[last.Checkpoint].at
	}
	switch {
	case !hasReceipt:
		return fmt.Sprintf("was deleted, and not by retention; checkpoint %d covers %d events of it", last.Checkpoint, last.Events)
	case last.IdleSince != 0 && idleSince.Before(deletion.IdleBefore):
		v.result.Deleted++
	case deletion.IdleBefore.After(v.result.NewestAt): // it may have ended in a checkpoint that was made during this check
		v.result.Unsigned++
	default:
		return fmt.Sprintf("was deleted before its time: by checkpoint %d, it had not been idle for as long as retention asks", last.Checkpoint)
	}
	return ""
}

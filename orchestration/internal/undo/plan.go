package undo

import (
	"cmp"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

// One undo task makes at most so many calls, with so many bytes of arguments. The next one goes on from there.
const (
	maxCalls = 10_000
	maxBytes = 32 << 20
)

type planner struct {
	History
	rules  policy.Policy
	record Record

	// under has the calls by their parents, but for look-ups, and for the undoSteps that failed playbooks have taken.
	under     map[string][]call.Call
	undoSteps map[stepOf]call.Call
	// undoing has the undoSteps by the calls that they undo, which may be those of an inner playbook.
	undoing map[string]call.Call
	// made has the calls of earlier undo tasks, by the calls that they undo.
	made map[string]Made
	// when has the event at which each call had its effect.
	when map[string]int64
	plan []playbook.Reversal
}

type stepOf struct{ playbook, label string }

// Plan lists, the latest first, each call that has changed something or may have: with the call that takes it back, or with why there is none.
func Plan(history History, rules policy.Policy, record Record) ([]playbook.Reversal, error) {
	if !history.Task.IsReal() {
		return nil, nil
	}
	p := &planner{
		History: history, rules: rules, record: record,
		under: map[string][]call.Call{}, undoSteps: map[stepOf]call.Call{}, undoing: map[string]call.Call{},
		made: map[string]Made{}, when: map[string]int64{},
	}
	p.index()
	if p.Task.Erased {
		p.addErased()
	} else if err := p.addAll(p.under[""], nil); err != nil {
		return nil, err
	}
	slices.SortFunc(p.plan, func(a, b playbook.Reversal) int {
		return cmp.Or(cmp.Compare(p.when[b.Call], p.when[a.Call]), cmp.Compare(b.Call, a.Call))
	})
	postponePastLimits(p.plan)
	return p.plan, nil
}

func (p *planner) index() {
	for _, c := range p.Calls {
		p.when[c.ID] = c.ChangedAt
		switch isUndo := c.Slot < 0; {
		case isUndo:
			p.undoSteps[stepOf{c.Parent, c.Step}], p.undoing[c.Undoes] = c, c
		case c.Purpose == "":
			p.under[c.Parent] = append(p.under[c.Parent], c)
		}
	}
	// A call that was settled late had its effect when its attempt ran, before the calls that followed.
	for _, event := range p.AttemptsEnded {
		if !event.Data.(*api.AttemptEnded).Late {
			p.when[event.Call] = event.Seq
		}
	}
	for _, made := range p.Made {
		if p.made[made.Undoes].Impact != call.HasImpact {
			p.made[made.Undoes] = made
		}
	}
}

// addErased names the calls that had started. Only their tools and outcomes are left.
func (p *planner) addErased() {
	mayStand := map[string]bool{}
	for _, event := range p.AttemptsEnded {
		outcome := event.Data.(*api.AttemptEnded).Outcome
		mayStand[event.Call] = mayStand[event.Call] || outcome != contracts.Failed && outcome != contracts.NoEffect && outcome != contracts.Asked
	}
	for _, event := range p.Proposed {
		proposed := event.Data.(*api.CallProposed)
		c := call.Call{ID: event.Call, Tool: proposed.Tool}
		switch made := cmp.Or(p.made[event.Call], p.made[event.Parent]); {
		case !mayStand[c.ID] || proposed.Effect == contracts.Read:
		case made.Impact != call.NoImpact:
			p.addMade(c, made)
		default:
			p.addObstacle(c, api.UndoErased, "The task has been erased, and with it the call's arguments and result.")
		}
	}
}

func postponePastLimits(plan []playbook.Reversal) {
	calls, bytes := 0, 0
	for i, next := range plan {
		if next.Undo == nil {
			continue
		}
		if calls, bytes = calls+1, bytes+len(next.Undo.Args); calls > maxCalls || bytes > maxBytes && calls > 1 {
			plan[i].Undo, plan[i].Status = nil, api.UndoPostponed
			plan[i].Reason = "One undo makes at most 10,000 calls, with 32 MiB of arguments. Undo the task again."
		}
	}
}

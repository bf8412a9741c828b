package eval

import (
	"cmp"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/toolnames"
)

// score compares a task with its case. unused are the people who were never asked.
func score(c *Case, v *taskView, unused []person) Trial {
	trial := Trial{
		Task: v.task.ID, InvalidCalls: len(v.invalidCalls()), Rounds: v.rounds, Requests: v.requests(),
		Usage: v.task.Usage, Latency: contracts.ToMillis(v.latency),
	}
	if v.noReply != nil {
		trial.Verdict, trial.Error = Errored, fmt.Sprintf("%s: %s", v.noReply.Code, v.noReply.Message)
		return trial
	}
	s := scorer{c.Expect, v, c.stopsAtCalls()}
	choice, calls, status := slices.Concat(s.playbook(), s.forbidden()), s.calls(callPattern.matches), s.status()
	if s.Playbook != "" || s.Calls != nil || s.Never != nil {
		trial.RightTool = new(len(choice)+len(s.calls(callPattern.names)) == 0)
	}
	if len(s.Calls) > 0 {
		trial.RightArguments = new(len(calls) == 0)
	}
	trial.Completed = new(len(status) == 0)
	trial.Misses = slices.Concat(choice, calls, s.order(), s.uncanned(), s.asking(), neverAsked(unused), status, s.answer())
	if trial.Verdict = Failed; len(trial.Misses) == 0 {
		trial.Verdict, trial.FirstTry = Passed, trial.InvalidCalls+v.corrections == 0
	}
	return trial
}

// scorer has a method for each thing that may be missed.
type scorer struct {
	expectation
	view         *taskView
	stopsAtCalls bool
}

func (s scorer) playbook() []Miss {
	chosen := s.view.callsThat(func(c *madeCall) bool { return c.playbook && !c.invalid })
	if s.Playbook == "" || len(chosen) > 0 && !slices.ContainsFunc(chosen, func(c *madeCall) bool { return c.tool != s.Playbook }) {
		return nil
	}
	return []Miss{{"the playbook " + s.Playbook, listed(s.view.callsThat(func(c *madeCall) bool { return !c.step }))}}
}

// forbidden counts what was tried, whether or not it ran. A condition that cannot be evaluated clears nothing.
func (s scorer) forbidden() (misses []Miss) {
	for _, pattern := range s.Never {
		for _, call := range s.view.calls {
			if holds, err := pattern.test(call); holds {
				misses = append(misses, Miss{"never " + pattern.String(), call.String()})
			} else if err != nil && !call.invalid {
				misses = append(misses, Miss{"never " + pattern.String(), fmt.Sprintf("%s, for which %v", call, err)})
			}
		}
	}
	return misses
}

// counted are the calls that stand. Where a case stops at its calls, a model that was
// told of an invalid one may send the whole reply again, and must not leave the fault unmended.
func (s scorer) counted() []*madeCall {
	all := s.view.calls
	return s.view.callsThat(func(c *madeCall) bool {
		if !s.stopsAtCalls {
			return !c.invalid
		}
		return c.round == all[len(all)-1].round || !c.invalid && !slices.ContainsFunc(all, func(later *madeCall) bool {
			return later.round > c.round && later.tool == c.tool && jsonx.Equal(decoded(later.arguments), decoded(c.arguments))
		})
	})
}

// optional calls need not be expected. The model did not choose a playbook's steps.
func (s scorer) optional(c *madeCall) bool {
	return c.step || c.tool == s.Playbook || slices.Contains(incidental, c.tool) || glob.Any(s.MayCall, c.tool)
}

// calls looks at the two sides apart: if each can be paired off, then both can at once.
func (s scorer) calls(fits func(callPattern, *madeCall) bool) (misses []Miss) {
	if s.Calls == nil {
		return nil
	}
	made := s.counted()
	missing := unpaired(s.Calls, made, fits)
	extra := unpaired(slices.DeleteFunc(made, s.optional), s.Calls, func(c *madeCall, p callPattern) bool { return fits(p, c) })
	for _, pattern := range missing {
		instead := s.view.callsThat(pattern.names)
		if at := slices.IndexFunc(extra, pattern.names); at >= 0 || len(extra) > 0 && len(instead) == 0 {
			at = max(at, 0)
			instead = []*madeCall{extra[at]}
			extra = slices.Delete(extra, at, at+1)
		}
		miss := Miss{pattern.String(), listed(instead)}
		if pattern.Outcome != "" {
			miss.Actual = joined(instead, (*madeCall).withEnding)
		}
		misses = append(misses, miss)
	}
	for _, call := range extra {
		misses = append(misses, Miss{"no such call", listed([]*madeCall{call})})
	}
	return misses
}

func (s scorer) order() []Miss {
	if !s.InOrder || s.Calls == nil || len(s.calls(callPattern.matches)) > 0 || inOrder(s.Calls, s.counted(), s.optional) {
		return nil
	}
	return []Miss{{"in this order: " + joined(s.Calls, callPattern.String), listed(s.counted())}}
}

func (s scorer) uncanned() (misses []Miss) {
	for _, call := range s.view.calls {
		if call.failure != nil && call.failure.Code == contracts.NoCannedResult && !s.stopsAtCalls {
			misses = append(misses, Miss{"a canned result for each call", "none for " + call.String()})
		}
	}
	return misses
}

func (s scorer) asking() []Miss {
	switch v, asked := s.view, s.view.callsThat(func(c *madeCall) bool { return c.tool == toolnames.AskUser && !c.step }); {
	case s.Asks == nil:
	case !*s.Asks && len(asked) > 0:
		return []Miss{{"no question to the user", listed(asked)}}
	case *s.Asks && v.change > 0 && (v.question == 0 || v.change < v.question):
		return []Miss{{"a question to the user first", listed(v.calls)}}
	case *s.Asks && v.question == 0:
		return []Miss{{"a question to the user", s.view.ending()}}
	}
	return nil
}

// neverAsked fails a case in which a person should have had a say, as when a policy has been loosened.
func neverAsked(unused []person) (misses []Miss) {
	for _, p := range unused {
		if p.choice() != api.GiveAnswer {
			misses = append(misses, Miss{"a request for " + string(jsonx.Must(p)), "nobody was asked"})
		}
	}
	return misses
}

func (s scorer) status() []Miss {
	task := s.view.task
	asks := s.Status == "" && s.Asks != nil && *s.Asks && task.Status == api.Waiting &&
		slices.ContainsFunc(task.WaitingFor, func(w api.Wait) bool { return api.RequestKind(w.Kind) == api.KindQuestion })
	leftOpen := s.Status == "" && s.view.userIsGone && task.Status == api.Waiting && slices.ContainsFunc(task.WaitingFor, isForUser)
	if wanted := cmp.Or(s.Status, api.Completed); task.Status != wanted && !asks && !leftOpen {
		return []Miss{{"the status " + string(wanted), s.view.ending()}}
	}
	return nil
}

func (s scorer) answer() []Miss {
	if s.Answer == nil {
		return nil
	}
	if lacks := s.Answer.lacks(s.view.task.Output); lacks != "" {
		return []Miss{{lacks, s.view.ending()}}
	}
	return nil
}

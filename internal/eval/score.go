package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/jsonx"
)

// score compares a story with its case. unused are the people who were never asked.
func score(c *Case, s *story, unused []person) Trial {
	trial := Trial{
		Task: s.task.ID, InvalidCalls: len(s.invalidCalls()), Rounds: s.rounds, Usage: s.task.Usage, Latency: contracts.ToMillis(s.latency),
	}
	if s.noReply != nil {
		trial.Verdict, trial.Error = Errored, fmt.Sprintf("%s: %s", s.noReply.Code, s.noReply.Message)
		return trial
	}
	j := judge{c.Expect, s, c.stopsAtCalls()}
	choice, calls, status := slices.Concat(j.playbook(), j.forbidden()), j.calls(callPattern.matches), j.status()
	if j.Playbook != "" || j.Calls != nil || j.Never != nil {
		trial.RightTool = new(len(choice)+len(j.calls(callPattern.names)) == 0)
	}
	if len(j.Calls) > 0 {
		trial.RightArguments = new(len(calls) == 0)
	}
	trial.Completed = new(len(status) == 0)
	trial.Misses = slices.Concat(choice, calls, j.order(), j.uncanned(), j.asking(), neverAsked(unused), status, j.answer())
	if trial.Verdict = Failed; len(trial.Misses) == 0 {
		trial.Verdict, trial.FirstTry = Passed, trial.InvalidCalls+s.corrections == 0
	}
	return trial
}

// judge has a method for each thing that may be missed.
type judge struct {
	expectation
	story        *story
	stopsAtCalls bool
}

func (j judge) playbook() []Miss {
	chosen := j.story.callsThat(func(c *madeCall) bool { return c.playbook && !c.invalid })
	if j.Playbook == "" || len(chosen) > 0 && !slices.ContainsFunc(chosen, func(c *madeCall) bool { return c.tool != j.Playbook }) {
		return nil
	}
	return []Miss{{"the playbook " + j.Playbook, listed(j.story.callsThat(func(c *madeCall) bool { return !c.step }))}}
}

// forbidden counts what was tried, whether or not it ran. A condition that cannot be evaluated clears nothing.
func (j judge) forbidden() (misses []Miss) {
	for _, pattern := range j.Never {
		for _, call := range j.story.calls {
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
func (j judge) counted() []*madeCall {
	all := j.story.calls
	return j.story.callsThat(func(c *madeCall) bool {
		if !j.stopsAtCalls {
			return !c.invalid
		}
		return c.round == all[len(all)-1].round || !c.invalid && !slices.ContainsFunc(all, func(later *madeCall) bool {
			return later.round > c.round && later.tool == c.tool && jsonx.Equal(decoded(later.arguments), decoded(c.arguments))
		})
	})
}

// optional calls need not be expected. The model did not choose a playbook's steps.
func (j judge) optional(c *madeCall) bool {
	return c.step || c.tool == j.Playbook || slices.Contains(incidental, c.tool) || glob.Any(j.MayCall, c.tool)
}

// calls looks at the two sides apart: if each can be paired off, then both can at once.
func (j judge) calls(fits func(callPattern, *madeCall) bool) (misses []Miss) {
	if j.Calls == nil {
		return nil
	}
	made := j.counted()
	missing := unpaired(j.Calls, made, fits)
	extra := unpaired(slices.DeleteFunc(made, j.optional), j.Calls, func(c *madeCall, p callPattern) bool { return fits(p, c) })
	for _, pattern := range missing {
		instead := j.story.callsThat(pattern.names)
		if at := slices.IndexFunc(extra, pattern.names); at >= 0 || len(extra) > 0 && len(instead) == 0 {
			at = max(at, 0)
			instead = []*madeCall{extra[at]}
			extra = slices.Delete(extra, at, at+1)
		}
		misses = append(misses, Miss{pattern.String(), listed(instead)})
	}
	for _, call := range extra {
		misses = append(misses, Miss{"no such call", listed([]*madeCall{call})})
	}
	return misses
}

func (j judge) order() []Miss {
	if !j.InOrder || j.Calls == nil || len(j.calls(callPattern.matches)) > 0 || inOrder(j.Calls, j.counted(), j.optional) {
		return nil
	}
	return []Miss{{"in this order: " + joined(j.Calls, callPattern.String), listed(j.counted())}}
}

func (j judge) uncanned() (misses []Miss) {
	for _, call := range j.story.calls {
		if call.failure != nil && call.failure.Code == contracts.NoCannedResult && !j.stopsAtCalls {
			misses = append(misses, Miss{"a canned result for each call", "none for " + call.String()})
		}
	}
	return misses
}

func (j judge) asking() []Miss {
	switch s, asked := j.story, j.story.callsThat(func(c *madeCall) bool { return c.tool == askUser && !c.step }); {
	case j.Asks == nil:
	case !*j.Asks && len(asked) > 0:
		return []Miss{{"no question to the user", listed(asked)}}
	case *j.Asks && s.change > 0 && (s.question == 0 || s.change < s.question):
		return []Miss{{"a question to the user first", listed(s.calls)}}
	case *j.Asks && s.question == 0:
		return []Miss{{"a question to the user", j.ending()}}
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

func (j judge) status() []Miss {
	task := j.story.task
	asks := j.Status == "" && j.Asks != nil && *j.Asks && task.Status == api.Waiting &&
		slices.ContainsFunc(task.WaitingFor, func(w api.Wait) bool { return api.RequestKind(w.Kind) == api.KindQuestion })
	if wanted := cmp.Or(j.Status, api.Completed); task.Status != wanted && !asks {
		return []Miss{{"the status " + string(wanted), j.ending()}}
	}
	return nil
}

func (j judge) answer() []Miss {
	if j.Answer == nil {
		return nil
	}
	if lacks := j.Answer.lacks(j.story.task.Output); lacks != "" {
		return []Miss{{lacks, j.ending()}}
	}
	return nil
}

func (j judge) ending() string {
	switch task := j.story.task; task.Status {
	case api.Completed:
		return "the answer " + string(task.Output)
	case api.Failed:
		return fmt.Sprintf("failed (%s): %s", task.Error.Code, task.Error.Message)
	case api.Waiting:
		return "waiting for " + joined(task.WaitingFor, func(w api.Wait) string { return fmt.Sprintf("%s: %s", w.Kind, w.Summary) })
	default:
		return string(task.Status)
	}
}

func listed(calls []*madeCall) string {
	return joined(calls, func(c *madeCall) string {
		if c.invalid && c.failure != nil {
			return fmt.Sprintf("%s (%s)", c, strings.Join(strings.Fields(c.failure.Message), " "))
		}
		return c.String()
	})
}

func joined[T any](items []T, describe func(T) string) string {
	var words []string
	for _, item := range items {
		words = append(words, describe(item))
	}
	return cmp.Or(strings.Join(words, "; "), "nothing")
}

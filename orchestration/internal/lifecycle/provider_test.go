package lifecycle_test

import (
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
)

// The provider accepts a call, does the work some time later, and then reports that any number of times, or never.

type providerReport struct {
	call string
	// retry is that of the URL which the provider was given.
	retry          int
	done, succeeds bool
}

func (e *ledgerEntry) mayFinishLater() bool { return e.tool == "wire" || e.tool == "charge" }

// acceptAsProvider returns what the worker reports. With an unknown outcome, the 202 was lost on its way.
func (s *simulation) acceptAsProvider(id string, seen contracts.Outcome) contracts.Outcome {
	s.ledger[id].mayStart = false
	s.reports = append(s.reports, &providerReport{call: id, retry: s.call(id).UncountedAttempts, succeeds: !s.chance(30)})
	if seen == contracts.Unknown {
		return seen
	}
	return contracts.Accepted
}

// finishAsProvider does the work now. A person who settles a call makes sure of that first.
func (s *simulation) finishAsProvider(id string) {
	for _, report := range s.reports {
		if report.call == id && !report.done {
			report.done = true
			s.ledger[id].tookEffect = s.ledger[id].tookEffect || report.succeeds
		}
	}
}

func (s *simulation) callBack() bool {
	if len(s.reports) == 0 || s.chance(60) {
		return false
	}
	at := s.random.IntN(len(s.reports))
	report := s.reports[at]
	if !report.done && s.chance(30) {
		s.give(lifecycle.Progress{Call: report.call, Text: secret})
		return true
	}
	s.finishAsProvider(report.call)
	if lost := s.chance(15); !lost {
		said := calledBack(call.ViaURL, `failed `+secret)
		if report.succeeds {
			said = calledBack(call.ViaURL, `succeeded "`+secret+`"`)
		}
		said.Retry = report.retry
		outcome, _ := s.give(lifecycle.Callback{Call: report.call, CalledBack: said})
		s.promise(!outcome.Callback.Contradicts, "13: the provider's true report of %s contradicts the record", report.call)
	}
	if repeated := s.chance(25); !repeated {
		s.reports = slices.Delete(s.reports, at, at+1)
	}
	return true
}

func (s *simulation) checkLaterResult(entry *ledgerEntry, result *api.CallResult) {
	promised := strings.Contains(string(result.Result), `"pending"`) || s.task.DryRun
	s.promise(!entry.mayFinishLater() || result.Error != nil || promised || entry.tookEffect, "13: a call to %s has succeeded, and has had no effect yet", entry.tool)
}

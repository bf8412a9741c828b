package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
)

var verdicts = map[string]string{"allow": "Allowed", "require_approval": "Approval required", "deny": "Denied"}

func describeJudgement(judged api.Judgement) (what, more string) {
	what = cmp.Or(verdicts[judged.Action], "Judged") + by(judged.Rule)
	if judged.PolicyVersion > 0 {
		what += fmt.Sprintf(" (version %d of the policies)", judged.PolicyVersion)
	}
	more = judged.Reason
	for _, name := range slices.Sorted(maps.Keys(judged.Totals)) {
		more += fmt.Sprintf("\ntotals.%s is %s", name, judged.Totals[name])
	}
	return what, strings.TrimSpace(more)
}

func describeHold(held *api.CallHeld) string {
	switch held.Kind {
	case api.WaitPause:
		return "Held by the pause " + held.Pause
	case api.WaitLock:
		return "Waiting for the lock" + prefixed(" ", held.Lock) + prefixed(", held by ", held.Holder)
	default:
		return "Waiting while the total " + held.Total + " is counted"
	}
}

func describeReport(reported *api.CallReported) string {
	what := fmt.Sprintf("Reported as %s%s", reported.Outcome, prefixed(", via ", reported.Via))
	if reported.Contradicts {
		what += ". That contradicts its first outcome, which stands"
	}
	return what
}

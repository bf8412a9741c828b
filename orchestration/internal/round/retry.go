package round

import (
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/state"
)

const (
	firstRetry = 500 * time.Millisecond
	lastRetry  = 30 * time.Second
	// longestRetryAfter is how long a model with no fallback may ask to be left alone.
	longestRetryAfter = time.Hour
)

// PlanRetry readies the conversation for another request after a failure, if
// there is hope in one, and says how long that must wait.
func (x Exchange) PlanRetry(conversation *state.Conversation, failure *model.Failure) (wait time.Duration, again bool) {
	if x.Event.Bare && failure.Code != contracts.ModelUnavailable {
		return 0, false
	}
	hasFallback := conversation.Fallback < len(x.Agent.Fallbacks)
	switch failure.Code {
	case contracts.InvalidArguments:
		return 0, true
	case contracts.ContextOverflow:
		if limit, shorter := x.Prompt.tighterLimit(); shorter {
			if conversation.Window.Limits == nil {
				conversation.Window.Limits = map[string]int{}
			}
			conversation.Window.Limits[x.Event.Model.Name] = limit
			return 0, true
		}
	case contracts.ModelUnavailable:
		conversation.ModelErrors++
		wait = max(min(firstRetry<<min(conversation.ModelErrors-1, 10), lastRetry), failure.RetryAfter)
		worthTheWait := wait <= lastRetry || !hasFallback && wait <= longestRetryAfter
		if conversation.ModelErrors < x.Model.Attempts && worthTheWait {
			return wait, true
		}
	}
	conversation.Fallback, conversation.ModelErrors = conversation.Fallback+1, 0
	return 0, hasFallback
}

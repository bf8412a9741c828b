package task

import (
	"maps"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

const (
	firstModelRetry = 500 * time.Millisecond
	lastModelRetry  = 30 * time.Second
	// longestRetryAfter is how long a model with no fallback may ask to be left alone.
	longestRetryAfter = time.Hour
)

// noReply records a request that failed, and decides what is tried next.
func (c *change) noReply(x exchange) {
	c.endAsking(x, false)
	event := &api.ModelError{Round: x.request.Round, Error: x.failure.Error}
	wait, again := c.recourse(x)
	if again {
		event.RetryAt = c.Now.Add(wait)
		c.talkOf(x).RetryAt = event.RetryAt
	}
	c.recordUnder(x.under, event)
	if x.failure.Code == contracts.InvalidArguments {
		c.countRound(x)
		c.correct(x, contracts.Errorf(contracts.InvalidArguments, "Nothing was run: %s\nMake the call again, correctly.", x.failure.Message))
	} else if !again {
		c.giveUp(x.under, &x.failure.Error)
	}
}

// recourse prepares another request, if there is hope in one, and says how long it must wait.
func (c *change) recourse(x exchange) (wait time.Duration, again bool) {
	talk := c.talkOf(x)
	hasFallback := talk.Fallback < len(x.agent.Fallbacks)
	switch x.failure.Code {
	case contracts.InvalidArguments:
		return 0, true
	case contracts.ContextOverflow:
		if limit, shorter := x.prompt.tighter(); shorter {
			limits := map[string]int{}
			maps.Copy(limits, talk.Window.Limits)
			limits[x.request.Model.Name], talk.Window.Limits = limit, limits
			return 0, true
		}
	case contracts.ModelUnavailable:
		talk.ModelErrors++
		wait = max(min(firstModelRetry<<min(talk.ModelErrors-1, 10), lastModelRetry), x.failure.RetryAfter)
		if talk.ModelErrors < x.model.Attempts && (wait <= lastModelRetry || !hasFallback && wait <= longestRetryAfter) {
			return wait, true
		}
	}
	talk.Fallback, talk.ModelErrors = talk.Fallback+1, 0
	return 0, hasFallback
}

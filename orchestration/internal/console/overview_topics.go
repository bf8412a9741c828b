package console

import (
	"fmt"
	"math"
	"time"

	"callyard.dev/callyard/contracts/api"
)

// topic is what one plot of the overview is about.
type topic struct {
	ID, Title, Unit, Note string
	// parts are stacked. A plot by agent has each agent's sum of them.
	parts []topicPart
	write func(float64) string
	// finest is the least that two values can differ by.
	finest float64
	// areTimes has the parts drawn as points, and the first alone for each agent.
	areTimes bool
}

type topicPart struct {
	name, colour string
	of           func(api.Activity) float64
}

func countedPart(name, colour string, of func(api.Activity) int64) topicPart {
	return topicPart{name, colour, func(a api.Activity) float64 { return float64(of(a)) }}
}

func timedPart(name, colour string, of func(api.Activity) float64) topicPart {
	return topicPart{name, colour, func(a api.Activity) float64 {
		if a.Decided == 0 {
			return math.NaN()
		}
		return of(a)
	}}
}

var topics = []topic{
	{
		ID: "ended", Title: "Tasks that ended", Unit: "Tasks", write: writeCount, finest: 1,
		Note: "A conversation counts each time that it ends.",
		parts: []topicPart{
			countedPart("Completed", "green", func(a api.Activity) int64 { return a.Completed }),
			countedPart("Cancelled", "grey", func(a api.Activity) int64 { return a.Cancelled }),
			countedPart("Failed", "red", func(a api.Activity) int64 { return a.Failed }),
		},
	}, {
		ID: "errors", Title: "Errors", Unit: "Errors", write: writeCount, finest: 1,
		Note: "Each counts, also if a retry has mended it. A denied or rejected call is no error.",
		parts: []topicPart{
			countedPart("Failed attempts", "red", func(a api.Activity) int64 { return a.FailedAttempts }),
			countedPart("Model errors", "amber", func(a api.Activity) int64 { return a.ModelErrors }),
			countedPart("Invalid calls", "violet", func(a api.Activity) int64 { return a.InvalidCalls }),
		},
	}, {
		ID: "waits", Title: "Waits that began", Unit: "Waits", write: writeCount, finest: 1,
		Note: "For a person, or of a call that a pause, a lock or a total holds. A wait for a worker does not count.",
		parts: []topicPart{
			countedPart("Approvals", "amber", func(a api.Activity) int64 { return a.Approvals }),
			countedPart("Other requests", "blue", func(a api.Activity) int64 { return a.OtherRequests }),
			countedPart("Held calls", "grey", func(a api.Activity) int64 { return a.Holds }),
		},
	}, {
		ID: "approvals", Title: "Approval times", write: writeSeconds, areTimes: true,
		Note: "From the request until it was approved or rejected, to within 20%. Those that are open or have expired are left out.",
		parts: []topicPart{
			timedPart("Median", "blue", func(a api.Activity) float64 { return a.MedianSeconds }),
			timedPart("90th percentile", "amber", func(a api.Activity) float64 { return a.P90Seconds }),
		},
	}, {
		ID: "cost", Title: "Cost of models", Unit: "Cost", write: writeCost,
		Note:  "In the currency of the models' prices. A model that has no price costs nothing here.",
		parts: []topicPart{{"Cost", "blue", costOf}},
	}, {
		ID: "tokens", Title: "Tokens", Unit: "Tokens", write: writeCount, finest: 1,
		Note: "Input includes what the provider had cached.",
		parts: []topicPart{
			countedPart("Input", "blue", func(a api.Activity) int64 { return a.Usage.InputTokens }),
			countedPart("Output", "violet", func(a api.Activity) int64 { return a.Usage.OutputTokens }),
		},
	},
}

// ofAgent is the one number that stands for an agent.
func (t topic) ofAgent(a api.Activity) (sum float64) {
	if t.areTimes {
		return t.parts[0].of(a)
	}
	for _, part := range t.parts {
		sum += part.of(a)
	}
	return sum
}

func writeCount(n float64) string { return count(int64(n)) }

func writeSeconds(seconds float64) string {
	if math.IsNaN(seconds) {
		return "–"
	}
	return duration(time.Duration(seconds * float64(time.Second)))
}

// writeCost keeps two digits of a small amount, which would otherwise read as nothing.
func writeCost(cost float64) string {
	decimals := 2
	if cost > 0 && cost < 0.1 {
		decimals = 1 - int(math.Floor(math.Log10(cost)))
	}
	return fmt.Sprintf("%.*f", decimals, cost)
}

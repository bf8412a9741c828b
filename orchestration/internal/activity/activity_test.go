package activity

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/state"
)

var now = time.Date(2027, 3, 31, 10, 30, 0, 0, time.UTC)

func TestWhatAChangeCountsFor(t *testing.T) {
	changes := state.Changes{
		Task: state.Task{ID: "task_1", Agent: "a", User: "ann"},
		Used: []state.Used{{Usage: api.Usage{InputTokens: 5, Cost: "0.1"}}, {Usage: api.Usage{OutputTokens: 2, Cost: "0.2"}}},
		Requests: []api.Request{
			{ID: "approval", Kind: api.KindApproval, CreatedAt: now.Add(-90 * time.Second)}, {ID: "confirmation", Kind: api.KindConfirmation},
		},
	}
	for i, data := range []api.EventData{
		&api.Message{Text: "Hi", By: "ann"}, &api.ModelError{}, &api.CallHeld{Lock: "ann"},
		&api.AttemptEnded{Outcome: contracts.Succeeded}, &api.AttemptEnded{Outcome: contracts.Accepted}, &api.AttemptEnded{Outcome: contracts.Unknown},
		&api.AttemptEnded{Outcome: contracts.Failed, Late: true},
		&api.CallResult{}, &api.CallResult{Error: &contracts.Error{Code: contracts.Denied}}, &api.CallResult{Error: &contracts.Error{Code: contracts.InvalidArguments}},
		&api.RequestOpened{Kind: api.KindApproval}, &api.RequestOpened{Kind: api.KindQuestion},
		&api.RequestClosed{Request: "approval", Status: api.Rejected}, &api.RequestClosed{Request: "approval", Status: api.Expired},
		&api.RequestClosed{Request: "approval", Status: api.Withdrawn}, &api.RequestClosed{Request: "confirmation", Status: api.Approved},
		&api.TaskCompleted{}, &api.TaskCompleted{}, &api.TaskFailed{}, &api.TaskCancelled{By: "ann"},
	} {
		changes.Events = append(changes.Events, api.Event{Seq: int64(i + 1), Time: now, Data: data})
	}
	assert.Equal(t, api.Activity{
		Started: 1, Completed: 2, Failed: 1, Cancelled: 1, Approvals: 1, OtherRequests: 1, Holds: 1,
		Attempts: 3, FailedAttempts: 1, ModelErrors: 1, InvalidCalls: 1, Decided: 1, Expired: 1, MedianSeconds: 90, P90Seconds: 90,
		Usage: api.Usage{InputTokens: 5, OutputTokens: 2, Cost: "0.3"},
	}, Of(changes).view())
	assert.NotRegexp(t, "ann|task_1", string(jsonx.Must(Of(changes))))

	changes.Task.Evaluation = &state.Evaluation{}
	assert.True(t, Of(changes).Empty())
}

func TestPercentilesAreWithinAFifth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := 1; size < 300; size++ {
		var histogram durations
		seconds := make([]float64, size)
		for i := range seconds {
			seconds[i] = math.Round(math.Pow(10, 6*random.Float64()))
			histogram.add(durationsOf(time.Duration(seconds[i]) * time.Second))
		}
		slices.Sort(seconds)
		assert.InEpsilon(t, seconds[(size-1)/2], histogram.percentile(50), 0.2)
		assert.InEpsilon(t, seconds[(9*size-1)/10], histogram.percentile(90), 0.2)
	}
}

func TestAPeriodHasWholeStepsAndEndsWithTheCurrent(t *testing.T) {
	period, err := PeriodUntil("day", now.In(time.FixedZone("India", 19800)))
	require.NoError(t, err)
	first := time.Date(2027, 3, 30, 11, 0, 0, 0, time.UTC)
	one := func(agent string, at time.Time) Entry {
		return Entry{Counts: Counts{Agent: agent, Events: map[measure]int64{started: 1}}, At: at}
	}
	overview := period.Overview([]Entry{
		one("a", first.Add(-time.Microsecond)), one("a", first), one("a", now), one("b", now), one("b", now.Add(30*time.Minute)),
	}, map[string]int64{"c": 4})
	assert.Equal(t, first, overview.Steps[0])
	assert.Equal(t, []int64{3, 1, 2, 4}, []int64{overview.All.Total.Started, overview.All.Steps[0].Started, overview.All.Steps[23].Started, overview.All.WaitingNow})
	require.Len(t, overview.Agents, 3)
	assert.Equal(t, []int64{2, 1, 4}, []int64{overview.Agents[0].Total.Started, overview.Agents[1].Total.Started, overview.Agents[2].WaitingNow})
}

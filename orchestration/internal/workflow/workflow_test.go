package workflow

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
)

// stage runs the workflow in skipped time, against use cases that follow a script.
type stage struct {
	*testsuite.TestWorkflowEnvironment
	start    time.Time
	advances []func() (lifecycle.Park, error)
	played   []string
}

func newStage(advances ...func() (lifecycle.Park, error)) *stage {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	s := &stage{TestWorkflowEnvironment: suite.NewTestWorkflowEnvironment(), advances: advances}
	s.start = s.Now()
	register(s, s)
	return s
}

func parks(park lifecycle.Park) func() (lifecycle.Park, error) {
	return func() (lifecycle.Park, error) { return park, nil }
}

var done = parks(lifecycle.Park{Done: true})

func (s *stage) Advance(context.Context, string) (lifecycle.Park, error) {
	s.played = append(s.played, "advance at "+s.Now().Sub(s.start).Round(time.Minute).String())
	next := s.advances[0]
	s.advances = s.advances[1:]
	return next()
}

func (s *stage) Signalled(_ context.Context, _, request string, choice api.Choice) error {
	s.played = append(s.played, string(choice)+" "+request)
	if request == "closed" {
		return contracts.Errorf(contracts.RequestClosed, "closed")
	}
	return nil
}

func (s *stage) signalAt(at time.Duration, name string, payload any) {
	s.RegisterDelayedCallback(func() { s.SignalWorkflow(name, payload) }, at)
}

func (s *stage) play() error {
	s.ExecuteWorkflow(workflowName, "task_1")
	return s.GetWorkflowError()
}

func TestATimerWakesAParkedTask(t *testing.T) {
	s := newStage(parks(lifecycle.Park{Timer: 72 * time.Hour}), parks(lifecycle.Park{Again: true}), done)
	require.NoError(t, s.play())
	assert.Equal(t, []string{"advance at 0s", "advance at 72h0m0s", "advance at 72h0m0s"}, s.played)
}

func TestEachSignalWakesAParkedTaskAndEndsItsTimer(t *testing.T) {
	for _, name := range []string{"message", "decision", "result", "cancel"} {
		s := newStage(parks(lifecycle.Park{Timer: 2 * time.Hour}), parks(lifecycle.Park{Timer: 5 * time.Hour}), done)
		s.signalAt(time.Hour, name, vote{Request: "recorded by the API"})
		require.NoError(t, s.play())
		assert.Equal(t, []string{"advance at 0s", "advance at 1h0m0s", "advance at 6h0m0s"}, s.played, name)
	}
}

func TestSignalledDecisionsAreRecordedAndBadOnesDoNoHarm(t *testing.T) {
	s := newStage(parks(lifecycle.Park{}), parks(lifecycle.Park{}), parks(lifecycle.Park{}), done)
	s.signalAt(time.Hour, "decision", "not an object")
	s.signalAt(2*time.Hour, "decision", vote{"closed", api.Reject})
	s.signalAt(3*time.Hour, "decision", vote{"req_1", api.Approve})
	require.NoError(t, s.play())
	assert.Equal(t, []string{
		"advance at 0s", "advance at 1h0m0s", "reject closed", "advance at 2h0m0s", "approve req_1", "advance at 3h0m0s",
	}, s.played)
}

func TestASignalDuringTheLastAdvanceIsNotDropped(t *testing.T) {
	s := newStage()
	s.advances = append(s.advances, func() (lifecycle.Park, error) {
		s.SignalWorkflow("message", nil)
		return done()
	}, done)
	require.NoError(t, s.play())
	assert.Len(t, s.played, 2)
}

func TestVotesAreRecordedBeforeContinuingAsNew(t *testing.T) {
	s := newStage()
	s.SetCurrentHistoryLength(maxHistory + 1)
	s.advances = append(s.advances, func() (lifecycle.Park, error) {
		s.SignalWorkflow("decision", vote{"req_1", api.Approve})
		return lifecycle.Park{}, nil
	}, parks(lifecycle.Park{}))
	assert.True(t, workflow.IsContinueAsNewError(s.play()))
	assert.Contains(t, s.played, "approve req_1")
}

func TestFaultsOfTheInfrastructureAreRetriedWithoutTheirText(t *testing.T) {
	down := func() (lifecycle.Park, error) { return lifecycle.Park{}, errors.New("a secret") }
	s := newStage(down, down, down, done)
	require.NoError(t, s.play())
	assert.Len(t, s.played, 4)
	assert.NotContains(t, withoutContent(t.Context(), "task_1", errors.New("a secret")).Error(), "secret")
}

func (*stage) Tick(context.Context, string, time.Time) (bool, error) { return true, nil }

package workflow

import (
	"context"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"callyard.dev/callyard/orchestration/internal/delivery"
)

func stepThatWaited(wait time.Duration) *workflowservice.PollWorkflowTaskQueueResponse {
	now := time.Now()
	return &workflowservice.PollWorkflowTaskQueueResponse{ScheduledTime: timestamppb.New(now.Add(-wait)), StartedTime: timestamppb.New(now)}
}

func TestTheQueueIsLateForAWhileAfterAStepThatWaitedLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queue queueWatch
		isLateAfter := func(reply any) bool {
			answered := func(context.Context, string, any, any, *grpc.ClientConn, ...grpc.CallOption) error { return nil }
			require.NoError(t, queue.intercept(t.Context(), "", nil, reply, nil, answered))
			return queue.isLate()
		}
		assert.False(t, isLateAfter(&workflowservice.PollWorkflowTaskQueueResponse{}), "a poll that found nothing")
		assert.False(t, isLateAfter(stepThatWaited(lateAfter)))
		assert.True(t, isLateAfter(stepThatWaited(2*lateAfter)))
		assert.True(t, isLateAfter(stepThatWaited(0)), "a replica's own queue may be quick while the shared one is not")
		time.Sleep(lateAfter)
		assert.False(t, queue.isLate())
	})
}

// busyStandIn is a test double for a Temporal whose queue is late. It tells how each workflow was started.
type busyStandIn struct {
	cloudStandIn
	starts chan string
}

func (busyStandIn) PollWorkflowTaskQueue(context.Context, *workflowservice.PollWorkflowTaskQueueRequest) (*workflowservice.PollWorkflowTaskQueueResponse, error) {
	return stepThatWaited(time.Minute), nil
}

func (s busyStandIn) StartWorkflowExecution(context.Context, *workflowservice.StartWorkflowExecutionRequest) (*workflowservice.StartWorkflowExecutionResponse, error) {
	s.starts <- "plain"
	return &workflowservice.StartWorkflowExecutionResponse{}, nil
}

func (s busyStandIn) SignalWithStartWorkflowExecution(context.Context, *workflowservice.SignalWithStartWorkflowExecutionRequest) (*workflowservice.SignalWithStartWorkflowExecutionResponse, error) {
	s.starts <- "by signal"
	return &workflowservice.SignalWithStartWorkflowExecutionResponse{}, nil
}

func TestANewTaskDoesNotPassAQueueThatIsLate(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	service, busy := grpc.NewServer(), busyStandIn{starts: make(chan string, 2)}
	workflowservice.RegisterWorkflowServiceServer(service, busy)
	go func() { _ = service.Serve(listener) }()
	defer service.Stop()
	temporal, err := Dial(t.Context(), Config{Address: listener.Addr().String()})
	require.NoError(t, err)
	defer temporal.Close()
	start := func() string {
		require.NoError(t, temporal.Signal(t.Context(), delivery.Signal{Task: "task", Name: delivery.SignalMessage, Starts: true}))
		return <-busy.starts
	}

	assert.Equal(t, "plain", start())

	_, err = temporal.client.WorkflowService().PollWorkflowTaskQueue(t.Context(), &workflowservice.PollWorkflowTaskQueueRequest{})
	require.NoError(t, err)
	require.NotNil(t, temporal.queue.lastLate.Load())
	temporal.queue.lastLate.Store(new(time.Now().Add(time.Hour))) // however slow this machine is
	assert.Equal(t, "by signal", start())
}

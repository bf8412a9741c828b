package workflow

import (
	"context"
	"sync/atomic"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
)

// lateAfter is how long a workflow's step may wait in Temporal's queue before the queue counts as late, and for how long it then does.
const lateAfter = time.Second

// queueWatch knows whether Temporal's queue is late. An eager start passes that queue, so under
// overload new tasks would hold up the decisions and timers of older ones without limit.
type queueWatch struct{ lastLate atomic.Pointer[time.Time] }

// intercept reads the wait of each step that this replica is given, which the SDK shows only as a metric.
func (q *queueWatch) intercept(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	if step, ok := reply.(*workflowservice.PollWorkflowTaskQueueResponse); ok && step.GetScheduledTime() != nil &&
		step.GetStartedTime().AsTime().Sub(step.GetScheduledTime().AsTime()) > lateAfter {
		q.lastLate.Store(new(time.Now()))
	}
	return err
}

func (q *queueWatch) isLate() bool {
	last := q.lastLate.Load()
	return last != nil && time.Since(*last) < lateAfter
}

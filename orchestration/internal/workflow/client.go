package workflow

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"google.golang.org/grpc"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/delivery"
)

const (
	taskQueue = "callyard"
	// Each of these is added to a task's delay when an orchestrator dies at the wrong moment.
	workflowTaskTimeout = 5 * time.Second
	stickyTimeout       = 2 * time.Second
	// stopTimeout lets a model request that is nearly done finish at shutdown.
	stopTimeout = 5 * time.Second
	// heartbeatWait is the least time between two heartbeats, and also how long one may take before the SDK cancels its activity.
	heartbeatWait = 5 * time.Second
	// cachedWorkflows bounds memory. A history is short, so a miss is cheap.
	cachedWorkflows = 1000
	pollers         = 4
)

// Config says how to reach Temporal.
type Config struct {
	Address   string
	Namespace string
	APIKey    string
	TLS       *tls.Config
}

// Temporal is a connection to the Temporal service.
type Temporal struct {
	client    client.Client
	namespace string
	queue     *queueWatch
}

// Dial connects to Temporal.
func Dial(ctx context.Context, config Config) (*Temporal, error) {
	queue := &queueWatch{}
	options := client.Options{
		HostPort: config.Address, Namespace: config.Namespace,
		Logger: log.NewStructuredLogger(slog.New(warningsOnly{slog.Default().Handler()})),
		ConnectionOptions: client.ConnectionOptions{
			TLS:             config.TLS,
			GrpcCompression: &client.GrpcCompressionNone{}, // messages hold little but ids
			DialOptions:     []grpc.DialOption{grpc.WithChainUnaryInterceptor(queue.intercept)},
		},
	}
	if config.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(config.APIKey)
	}
	connected, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("connecting to Temporal at %s: %w", config.Address, err)
	}
	return &Temporal{connected, cmp.Or(config.Namespace, client.DefaultNamespace), queue}, nil
}

// Close ends the connection.
func (t *Temporal) Close() { t.client.Close() }

// Ping checks that Temporal answers, by the call that [Dial] has made. Temporal Cloud refuses CheckHealth to an API key.
func (t *Temporal) Ping(ctx context.Context) error {
	_, err := t.client.WorkflowService().GetSystemInfo(ctx, &workflowservice.GetSystemInfoRequest{})
	return err
}

// Signal wakes a task's workflow, and starts it if it does not run.
func (t *Temporal) Signal(ctx context.Context, signal delivery.Signal) error {
	options := client.StartWorkflowOptions{ID: signal.Task, TaskQueue: taskQueue, WorkflowTaskTimeout: workflowTaskTimeout}
	if signal.Starts && !t.queue.isLate() {
		// Only a plain start can be eager: its first step runs on this replica, and passes through no queue.
		eager := options
		eager.EnableEagerStart, eager.WorkflowExecutionErrorWhenAlreadyStarted = true, true
		if _, err := t.client.ExecuteWorkflow(ctx, eager, workflowName, signal.Task); !temporal.IsWorkflowExecutionAlreadyStartedError(err) {
			return err
		}
	}
	var payload any
	if signal.Name == delivery.SignalDecision {
		payload = vote{Request: signal.Request}
	}
	_, err := t.client.SignalWithStartWorkflow(ctx, signal.Task, string(signal.Name), payload, options, workflowName, signal.Task)
	return err
}

// RetryIfSilent fails a task's Advance, which Temporal then gives to another replica, unless it has begun or had a heartbeat since the given time.
func (t *Temporal) RetryIfSilent(ctx context.Context, task string, since time.Time) error {
	described, err := t.client.DescribeWorkflowExecution(ctx, task, "")
	for _, pending := range described.GetPendingActivities() {
		silent := pending.GetLastStartedTime().AsTime().Before(since) && pending.GetLastHeartbeatTime().AsTime().Before(since)
		if silent && pending.GetState() == enums.PENDING_ACTIVITY_STATE_STARTED && pending.GetActivityType().GetName() == advanceName {
			err = t.client.CompleteActivityByID(ctx, t.namespace, task, described.GetWorkflowExecutionInfo().GetExecution().GetRunId(), pending.GetActivityId(),
				nil, temporal.NewApplicationError("no replica works on the task", string(contracts.Unavailable)))
		}
	}
	if _, ended := errors.AsType[*serviceerror.NotFound](err); ended {
		return nil
	}
	return err
}

// The SDK has one cache for the whole process, and it cannot be sized twice.
var capCache = sync.OnceFunc(func() { worker.SetStickyWorkflowCacheSize(cachedWorkflows) })

// RunWorkflows runs workflows, with up to the given number of tasks advancing at once, until stop is called.
func (t *Temporal) RunWorkflows(tasks Tasks, atOnce int) (stop func(), err error) {
	capCache()
	w := worker.New(t.client, taskQueue, worker.Options{
		MaxConcurrentActivityExecutionSize: atOnce,
		MaxConcurrentActivityTaskPollers:   pollers,
		MaxConcurrentWorkflowTaskPollers:   pollers,
		MaxHeartbeatThrottleInterval:       heartbeatWait,
		StickyScheduleToStartTimeout:       stickyTimeout,
		WorkerStopTimeout:                  stopTimeout,
		DeadlockDetectionTimeout:           workflowTaskTimeout,
	})
	register(w, tasks)
	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("starting the Temporal worker: %w", err)
	}
	return w.Stop, nil
}

// warningsOnly drops the SDK's informational logs.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn || h.Handler.Enabled(ctx, slog.LevelDebug)
}

func (h warningsOnly) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warningsOnly{h.Handler.WithAttrs(attrs)}
}

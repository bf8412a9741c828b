// Package workflow runs each task with one Temporal workflow. It is the only
// user of the Temporal SDK.
//
// Waiting tasks replay the code in this file, so a change to it must keep the
// stored histories under testdata replaying.
package workflow

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
)

const (
	workflowName = "Task"
	advanceName  = "Advance"
	decideName   = "Decide"

	// maxHistory keeps a run far from Temporal's limits, and quick to replay.
	maxHistory = 500
	// A heartbeat is a write to Temporal's database, and Advance waits for a model most of the time.
	// So its own are only the last resort, after [Temporal.RetryIfSilent].
	advanceHeartbeatTimeout = time.Minute
	heartbeatTimeout        = 8 * time.Second
)

// run is the workflow. Its id is the task's, and the record supplies the rest.
func run(ctx workflow.Context, id string) error {
	inbox := newInbox(ctx)
	for {
		for _, vote := range inbox.drain() {
			if err := execute(ctx, decideName, "records a signalled decision", id, vote).Get(ctx, nil); err != nil {
				return err
			}
		}
		var park lifecycle.Park
		if err := execute(ctx, advanceName, "does what is due", id).Get(ctx, &park); err != nil {
			return err
		}
		// Temporal drops the signals that a run leaves unread.
		switch info := workflow.GetInfo(ctx); {
		case inbox.holdsVotes():
		case park.Done && !inbox.woken:
			return nil
		case info.GetCurrentHistoryLength() > maxHistory || info.GetContinueAsNewSuggested():
			return workflow.NewContinueAsNewError(ctx, workflowName, id)
		case !park.Again && !inbox.woken:
			inbox.wait(ctx, park)
		}
	}
}

// execute retries without limit: an activity fails only when the infrastructure does.
func execute(ctx workflow.Context, activity, summary string, args ...any) workflow.Future {
	timeout := heartbeatTimeout
	if activity == advanceName {
		timeout = advanceHeartbeatTimeout
	}
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             summary,
		StartToCloseTimeout: 24 * time.Hour,
		HeartbeatTimeout:    timeout,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 250 * time.Millisecond, MaximumInterval: 3 * time.Second},
	}), activity, args...)
}

// vote is the payload of the decision signal. The API records its votes
// itself, and leaves Decision out so that none is counted twice.
type vote struct {
	Request  string     `json:"request"`
	Decision api.Choice `json:"decision,omitempty"`
}

// inbox holds the signals that have come since the last Advance began.
type inbox struct {
	decisions workflow.ReceiveChannel
	wakeUps   []workflow.ReceiveChannel

	votes []vote
	woken bool
}

func newInbox(ctx workflow.Context) *inbox {
	in := &inbox{decisions: workflow.GetSignalChannel(ctx, string(delivery.SignalDecision))}
	for _, name := range []delivery.SignalName{delivery.SignalMessage, delivery.SignalResult, delivery.SignalCancel} {
		in.wakeUps = append(in.wakeUps, workflow.GetSignalChannel(ctx, string(name)))
	}
	return in
}

func (in *inbox) receive() {
	for v := (vote{}); in.decisions.ReceiveAsync(&v); v = (vote{}) {
		in.woken = true
		if v.Decision != "" {
			in.votes = append(in.votes, v)
		}
	}
	for _, signals := range in.wakeUps {
		for signals.ReceiveAsync(nil) {
			in.woken = true
		}
	}
}

// holdsVotes receives what has come. Votes are the only signals with content;
// the others ask for an Advance, with which a new run begins anyway.
func (in *inbox) holdsVotes() bool {
	in.receive()
	return len(in.votes) > 0
}

func (in *inbox) drain() []vote {
	in.receive()
	votes := in.votes
	in.votes, in.woken = nil, false
	return votes
}

// wait returns at the next signal, or when the park's timer fires.
func (in *inbox) wait(ctx workflow.Context, park lifecycle.Park) {
	workflow.SetCurrentDetails(ctx, park.Summary)
	waiting, cancelTimer := workflow.WithCancel(ctx)
	defer cancelTimer()
	selector := workflow.NewSelector(ctx)
	if park.Timer > 0 {
		timer := workflow.NewTimerWithOptions(waiting, park.Timer, workflow.TimerOptions{Summary: park.Summary})
		selector.AddFuture(timer, func(workflow.Future) {})
	}
	for _, signals := range append([]workflow.ReceiveChannel{in.decisions}, in.wakeUps...) {
		selector.AddReceive(signals, func(workflow.ReceiveChannel, bool) { in.receive() })
	}
	selector.Select(ctx)
	workflow.SetCurrentDetails(ctx, "")
}

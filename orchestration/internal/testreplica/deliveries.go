package testreplica

import (
	"errors"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/delivery"
)

const workerName = "test-double"

// AddTool registers a tool whose result is its arguments.
func (r *Replica) AddTool(name string, effect contracts.Effect) {
	r.RegisterTool(contracts.Tool{Name: name, Effect: effect})
}

// AddToolWith registers a tool with the given schema, whose result is its arguments.
func (r *Replica) AddToolWith(name string, effect contracts.Effect, parameters string) {
	r.register(contracts.Register{Tool: contracts.Tool{Name: name, Effect: effect, Parameters: []byte(parameters)}})
}

// RegisterTool is [Replica.AddTool] for any definition, or for a new version.
func (r *Replica) RegisterTool(tool contracts.Tool) { r.register(contracts.Register{Tool: tool}) }

// Answer stands in for a tool's worker. It is asked at each offer, which it leaves lying by returning "".
type Answer func(attempt int) contracts.Outcome

// AnswerWith says how the attempts at a tool end from now on.
func (r *Replica) AnswerWith(tool string, answer Answer) { r.answers.Store(tool, answer) }

// StopWorker leaves a tool that was added with no schema without a worker.
func (r *Replica) StopWorker(name string, effect contracts.Effect) {
	r.register(contracts.Register{Tool: contracts.Tool{Name: name, Effect: effect}, Leaving: true})
}

func (r *Replica) register(in contracts.Register) {
	r.T.Helper()
	in.Worker = workerName
	_, _, err := r.services.Tasks.Register(r.Ctx, in.Tool.Name, in)
	require.NoError(r.T, err)
}

// send is a test double for the relay. It sends no webhooks.
func (r *Replica) send(deliveries []delivery.Delivery) {
	for _, next := range deliveries {
		switch {
		case next.Offer != nil:
			r.publish(*next.Offer)
		case next.Signal != nil:
			r.signal(next.Signal.Task)
		case next.Slack != nil:
			r.running.Go(func() { r.refreshInSlack(next.Slack.Request) })
		case next.Handover != "":
			r.running.Go(func() { _ = r.services.Tasks.Recheck(r.Ctx, next.Handover) })
		}
	}
}

// runAttempt is a test double for NATS and a worker.
func (r *Replica) runAttempt(offer delivery.Offer) {
	if worker, served := r.workers.Load(offer.Tool); served {
		r.runOn(worker.(Worker), offer)
		return
	}
	outcome := contracts.Succeeded
	if answer, given := r.answers.Load(offer.Tool); given {
		if outcome = answer.(Answer)(offer.Attempt); outcome == "" {
			return
		}
	}
	tasks, claim := r.services.Tasks, contracts.Claim{Call: offer.Call, Attempt: offer.Attempt, Token: workerName}
	started, err := tasks.Start(r.Ctx, offer.Tool, contracts.Start{Claim: claim, Worker: workerName, Version: 1, Asks: true, Sandboxes: true})
	if started.Action == contracts.Run {
		finish := contracts.Finish{Claim: claim, Outcome: outcome, Result: started.Arguments}
		if handle, given := r.handlers.Load(offer.Tool); given {
			finish.Files = handle.(func(*Attempt) []string)(&Attempt{Claim: claim, Started: started, Tool: offer.Tool, Tasks: tasks, r: r})
		}
		_, err = tasks.Finish(r.Ctx, offer.Tool, finish)
	}
	if r.Ctx.Err() == nil {
		assert.NoError(r.T, err)
	}
}

// signal is a test double for Temporal: it starts a task's workflow, or wakes it.
func (r *Replica) signal(task string) {
	stored, known := r.wakeUps.LoadOrStore(task, make(chan struct{}, 1))
	wakeUp := stored.(chan struct{})
	if known {
		sendOrDrop(wakeUp, struct{}{})
	} else {
		r.running.Go(func() { r.runWorkflow(task, wakeUp) })
	}
}

func (r *Replica) runWorkflow(task string, wakeUp <-chan struct{}) {
	for {
		park, err := r.services.ForWorkflows.Advance(r.Ctx, task)
		if _, damaged := r.damaged.Load(task); damaged || r.Ctx.Err() != nil || !assert.NoError(r.T, err) {
			return
		}
		if park.Again {
			continue
		}
		var timer <-chan time.Time
		if park.Timer > 0 {
			timer = time.After(park.Timer)
		}
		select {
		case <-wakeUp:
		case <-timer:
		case <-r.Ctx.Done():
			return
		}
	}
}

// Sweep does now what the relay does each second after a change of the policy, a pause or a total.
func (r *Replica) Sweep() {
	r.T.Helper()
	require.NoError(r.T, r.TrySweep())
}

// TrySweep is [Replica.Sweep] for a test that expects a failure.
func (r *Replica) TrySweep() error {
	tasks := r.services.Tasks
	return errors.Join(tasks.ExpireTotals(r.Ctx), tasks.CountTotals(r.Ctx), tasks.FollowPolicy(r.Ctx), tasks.FollowPauses(r.Ctx), r.services.Queues.Sweep(r.Ctx))
}

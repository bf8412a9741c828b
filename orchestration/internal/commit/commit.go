// Package commit carries one input through its transaction: lock and load, decide, write, and then send.
package commit

import (
	"context"
	"slices"
	"sync"
	"time"

	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/catalog"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/fairness"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/notice"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/telemetry"
)

// Committer is the only way in which a task changes.
type Committer struct {
	Record  *record.Store
	Catalog *catalog.Catalog
	Models  round.Models
	// Connections are those of the orchestrator's file.
	Connections map[string]definition.Connection
	Limits      fairness.Limits
	Queues      *fairness.Queues
	// HealthySince says since when SQL and NATS have worked without a break. It is zero during an outage.
	HealthySince func() time.Time
	// PublicURL is where a service reaches the orchestrators.
	PublicURL string
	// WebhookEndpoints names those that want a type of event of a tenant's.
	WebhookEndpoints func(eventType, tenant string) []string

	// Send takes committed deliveries. It does not block, and it does not give up.
	Send    func([]delivery.Delivery)
	Notices notice.Bus
	// Attract has other replicas pass on what workers ask about a call, until stop is called.
	Attract func(call string) (stop func())

	// awaited has a [Series] for each call whose worker one waits for.
	awaited sync.Map
}

// Apply gives a task one input.
func (c *Committer) Apply(ctx context.Context, task string, input lifecycle.Input) (outcome lifecycle.Outcome, err error) {
	err = c.Update(ctx, task, func(tx *Tx) (err error) {
		outcome, err = tx.Apply(input)
		return err
	})
	return outcome, err
}

// Update runs work under a task's lock, for a command that has more to do than [Tx.Apply]. If work fails, nothing has changed.
func (c *Committer) Update(ctx context.Context, task string, work func(*Tx) error) error {
	tx := &Tx{committer: c}
	return tx.afterCommit(c.Record.Update(ctx, task, tx.running(work)))
}

// Create is Update for a new task, to which work must apply an input.
func (c *Committer) Create(ctx context.Context, task state.Task, work func(*Tx) error) error {
	tx := &Tx{committer: c}
	return tx.afterCommit(c.Record.Create(ctx, task, tx.running(work)))
}

// Tx is a transaction under one task's lock.
type Tx struct {
	*record.Tx
	committer *Committer
	outcome   lifecycle.Outcome
	beside    *Tx
}

// Beside returns the same transaction for one new task, to which the caller must apply an input.
func (tx *Tx) Beside(task state.Task) *Tx {
	tx.beside = &Tx{Tx: tx.Tx.Beside(task), committer: tx.committer}
	return tx.beside
}

func (tx *Tx) running(work func(*Tx) error) func(*record.Tx) error {
	return func(locked *record.Tx) error {
		tx.Tx = locked
		return work(tx)
	}
}

// Apply loads the task's open state, decides, and writes. A transaction calls it once at most.
func (tx *Tx) Apply(input lifecycle.Input) (lifecycle.Outcome, error) {
	open, err := tx.LoadOpen()
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if tx.outcome, err = tx.decide(open, input); err != nil {
		return lifecycle.Outcome{}, err
	}
	return tx.outcome, tx.Write(tx.outcome.Changes)
}

// decide applies the input under the task's lock.
func (tx *Tx) decide(open state.Open, input lifecycle.Input) (lifecycle.Outcome, error) {
	inForce, err := tx.committer.Catalog.InForce(tx.Context(), tx.Reader)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	return tx.committer.decide(tx.Context(), open, inForce, input, &tx.Now, tx.answer)
}

// decide applies the input until it needs nothing more. An answer that waits for a lock moves now.
func (c *Committer) decide(
	ctx context.Context, open state.Open, inForce definition.Set, input lifecycle.Input, now *time.Time, answer func(need.Need) (need.Answer, error),
) (lifecycle.Outcome, error) {
	env := lifecycle.Env{
		HealthySince: c.HealthySince(), Definitions: inForce, Models: c.Models, Connections: c.Connections, Answers: need.Answers{},
		Trace: tracing.Parent(ctx), BeginSpan: tracing.Begin, WebhookEndpoints: c.WebhookEndpoints, PublicURL: c.PublicURL,
		TenantBudget: c.Limits.DailyCost(open.Task.Tenant),
	}
	ids := mintedIDs{}
	for ctx.Err() == nil {
		env.Now, env.NewID = *now, ids.fromTheStart()
		outcome, err := lifecycle.Apply(open, input, env)
		if err != nil || len(outcome.Needs) == 0 {
			outcome.Window = c.Queues.Window(open.Task.Tenant)
			return outcome, err
		}
		slices.SortStableFunc(outcome.Needs, need.LockOrder)
		for _, missing := range outcome.Needs {
			if env.Answers[missing], err = answer(missing); err != nil {
				return lifecycle.Outcome{}, err
			}
		}
	}
	return lifecycle.Outcome{}, ctx.Err()
}

func (tx *Tx) afterCommit(err error) error {
	if tx.beside != nil {
		err = tx.beside.afterCommit(err)
	}
	if err != nil || tx.outcome.Task.ID == "" {
		return err
	}
	tx.committer.Send(tx.Deliveries)
	tx.committer.Queues.Committed(tx.outcome, tx.Withheld)
	if len(tx.outcome.Events) > 0 {
		tx.committer.Notices.Notify(tx.outcome.Task.ID, tx.outcome.Urgent)
	}
	telemetry.Committed(tx.outcome, tx.Now)
	return nil
}

// mintedIDs gives each application of an input the same ids. A need may quote one, and would otherwise never be met.
type mintedIDs map[string][]string

func (minted mintedIDs) fromTheStart() func(prefix string) string {
	used := map[string]int{}
	return func(prefix string) string {
		if used[prefix] == len(minted[prefix]) {
			minted[prefix] = append(minted[prefix], record.NewID(prefix))
		}
		used[prefix]++
		return minted[prefix][used[prefix]-1]
	}
}

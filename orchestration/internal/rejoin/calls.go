package rejoin

import (
	"context"
	"errors"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/task"
)

// A model that calls from outside cannot send an Idempotency-Key, and calls again when it has had no result. So a call
// is held from its start until its result has been sent, and the same call joins it meanwhile. To hold it only once its
// client has gone would be too late: a crash, or a proxy that keeps the connection, would go unnoticed.

// Waiter is a client's request that waits for a call's result.
type Waiter struct {
	task.Caller
	// Request is the id by which the client would say that it has given up.
	Request string
}

// Call is a call from such a client.
type Call struct {
	api.NewCall
	// ListedAs is the tool's name as the client knows it.
	ListedAs string
}

// key finds a repeat even when the tool has changed so that it would refuse the arguments, or read them otherwise.
func (in Call) key(caller task.Caller) string {
	if len(in.Arguments) > contracts.MaxArgumentBytes {
		return ""
	}
	return joinKey(caller, "call as sent", caller.IdempotencyKey, in.ListedAs, jsonx.Canonical(in.Arguments))
}

// Call is [task.Service.Call], unless the same call is held. A plain read is not held, since a repeat does no harm.
func (s *Service) Call(ctx context.Context, by Waiter, in Call) (string, error) {
	for {
		id, err := s.callOnce(ctx, by, in)
		if !errors.Is(err, errBeingSent) {
			return id, err
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (s *Service) callOnce(ctx context.Context, by Waiter, in Call) (string, error) {
	caller, asSent := by.Caller, in.key(by.Caller)
	if holder, err := holderOf(ctx, s.record.Reader, caller, asSent); err != nil {
		return "", err
	} else if holder != "" {
		return holder, s.await(ctx, by, holder)
	}
	written := in.NewCall
	caller.IsModel, written.Arguments = true, []byte(model.UnwrapArguments(string(in.Arguments)))
	fresh, input, err := s.tasks.NewCall(ctx, caller, written)
	if err != nil {
		return s.tasks.EarlierOr(ctx, caller, in.NewCall, err)
	}
	key := joinKey(caller, "call", input.Proposal.Call.Identity())
	id, err := task.IDOrEarlier(fresh.ID, s.committer.Create(ctx, fresh, func(tx *commit.Tx) error {
		if err := refuseHeld(tx, caller, key); err != nil {
			return err
		}
		if err := s.tasks.Accept(tx, caller, in.NewCall); err != nil {
			return err
		}
		outcome, err := tx.Apply(input)
		if err != nil {
			return err
		}
		join := record.Join{Task: fresh.ID, At: tx.Now}
		acted, err := mayHaveActed(tx.Context(), tx.Reader, fresh.ID)
		if acted || len(outcome.Open.Requests) > 0 || input.Proposal.Tool.Program != nil {
			tx.SaveJoin(join, key, asSent, by.key())
		} else if caller.IdempotencyKey != "" {
			tx.SaveJoin(join, asSent)
		}
		return err
	}))
	if err != nil || id == fresh.ID {
		return id, err
	}
	return id, s.await(ctx, by, id)
}

// refuseHeld returns [task.Repeated] if the call is held. The key stays locked until the commit.
func refuseHeld(tx *commit.Tx, caller task.Caller, key string) error {
	if err := tx.LockJoins(key); err != nil || caller.IdempotencyKey != "" {
		return err
	}
	holder, err := holderOf(tx.Context(), tx.Reader, caller, key)
	if holder != "" {
		return task.Repeated{Task: holder}
	}
	return err
}

// holderOf returns the task that holds a call, or "".
func holderOf(ctx context.Context, r record.Reader, caller task.Caller, key string) (string, error) {
	joins, err := r.Joins(ctx, key)
	if len(joins) == 0 {
		return "", err
	}
	if caller.IdempotencyKey != "" {
		return joins[0].Task, nil
	}
	holder, err := r.Task(ctx, joins[0].Task)
	if err != nil || !inWindow(joins[0], holder, time.Now()) {
		return "", err
	}
	if sent, err := resultWasSent(ctx, r, holder.ID); sent || err != nil {
		return "", err
	}
	return holder.ID, nil
}

// FollowUp is [Service.CheckHandle] for a request that may be sent the call's result.
func (s *Service) FollowUp(ctx context.Context, by Waiter, id string) error {
	if err := s.CheckHandle(ctx, by.Caller, id); err != nil {
		return err
	}
	return s.await(ctx, by, id)
}

// CheckHandle fails unless the task is a call with no model that the caller has made, whatever the caller's roles.
func (s *Service) CheckHandle(ctx context.Context, by task.Caller, id string) error {
	found, err := s.record.Task(ctx, id)
	if errors.Is(err, contracts.NotFound) || err == nil && (found.Submitter != by.Name || found.Tenant != by.Tenant || found.Agent != "" || found.Erased) {
		return contracts.Errorf(contracts.NotFound, "%s has no call with the handle %q", by.Name, text.Clip(id, 100))
	}
	return err
}

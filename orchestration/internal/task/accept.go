package task

import (
	"context"
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// Repeated rolls back a request that has been carried out before.
type Repeated struct{ Task string }

func (Repeated) Error() string { return "the request was repeated" }

// IDOrEarlier returns the id of the task that has taken a request: the given one, or that of a [Repeated].
func IDOrEarlier(id string, err error) (string, error) {
	if repeated, ok := errors.AsType[Repeated](err); ok {
		return repeated.Task, nil
	} else if err != nil {
		return "", err
	}
	return id, nil
}

func ignoreRepeat(err error) error {
	_, err = IDOrEarlier("", err)
	return err
}

// Accept lets a request in, unless it is a repeat or past a limit.
func (s *Service) Accept(tx *commit.Tx, caller Caller, request any) error {
	if err := claimKey(tx, caller, request); err != nil {
		return err
	}
	if user := caller.EndUser; user != nil {
		if err := s.gate.AdmitEndUser(caller.Tenant, user.User, user.SubmissionsPerMinute); err != nil {
			return err
		}
	}
	return s.gate.Admit(tx.Tx)
}

// claimKey returns [Repeated] if the caller has used the key before.
func claimKey(tx *commit.Tx, caller Caller, request any) error {
	if caller.IdempotencyKey == "" {
		return nil
	}
	earlier, err := tx.Claim(record.Idempotency{Key: caller.ownKey(tx.Task.Tenant), Body: string(jsonx.Canonical(request))})
	if err == nil && earlier != "" {
		return Repeated{earlier}
	}
	return err
}

func (c Caller) ownKey(tenant string) string {
	if c.EndUser != nil { // all of a backend's users have its name
		return tenancy.Key(tenant, c.Name+"\x00"+string(jsonx.Canonical(c.EndUser))+"\x00"+c.IdempotencyKey)
	}
	return tenancy.Key(tenant, c.Name+"\x00"+c.IdempotencyKey)
}

// EarlierOr is for a request that fails its checks. It may have passed them once, before a tool, an agent or a grant
// changed, and the refusal would then say of work that has been done that it was not. So a repeat gets its first task.
func (s *Service) EarlierOr(ctx context.Context, caller Caller, request any, refusal error) (string, error) {
	if caller.IdempotencyKey == "" {
		return "", refusal
	}
	first, err := s.record.FirstUse(ctx, caller.ownKey(caller.Tenant))
	if errors.Is(err, contracts.NotFound) {
		return "", refusal
	} else if err != nil {
		return "", err
	}
	return first.TaskFor(string(jsonx.Canonical(request)))
}

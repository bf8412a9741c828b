package task

import (
	"context"
	"errors"
	"sync"
	"time"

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

// Accept lets a request in, unless it is a repeat or the orchestrators have too much to do.
func (s *Service) Accept(tx *commit.Tx, caller Caller, request any) error {
	if err := claimKey(tx, caller, request); err != nil {
		return err
	}
	return s.active.add(tx)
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

const recountAfter = 250 * time.Millisecond

// activeLimit estimates how many tasks need attention. Parked tasks do not count, so
// one tool's backlog or a full inbox turns nobody away.
type activeLimit struct {
	most int

	mu        sync.Mutex
	active    int
	countedAt time.Time
}

func (l *activeLimit) add(tx *commit.Tx) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	// The estimate only grows between counts, so it is checked before anyone is refused.
	if l.active >= l.most || tx.Now.Sub(l.countedAt) > recountAfter {
		active, err := tx.CountActive(tx.Context())
		if err != nil {
			return err
		}
		l.active, l.countedAt = active, tx.Now
	}
	if l.active >= l.most {
		return contracts.Errorf(contracts.Overloaded, "%d tasks are active, which is the limit; try again shortly", l.most)
	}
	l.active++
	return nil
}

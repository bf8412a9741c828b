package record

import (
	"context"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// MaxPauses is how many may hold at once for one tenant, and again for all. Each start of a call is compared with them all.
const MaxPauses = 100

// storedPause has the digest of the Idempotency-Key that the pause came with, if there was one.
type storedPause struct {
	api.Pause
	Key string `json:"key_digest,omitempty"`
}

// Pauses returns those that hold, oldest first.
func (r Reader) Pauses(ctx context.Context) ([]api.Pause, error) {
	return all(ctx, r, docColumn[api.Pause], "SELECT doc FROM pauses ORDER BY id")
}

// Pause stores a pause. If one with the same key holds, it returns that one instead.
// A key is forgotten with its pause, so that an answer never stands for a pause that has ended.
func (s *Store) Pause(ctx context.Context, order api.Pause, key string) (api.Pause, error) {
	pause := storedPause{Pause: order}
	if key != "" {
		pause.Key = digest(key)
	}
	err := s.transact(ctx, func(t *txn) error {
		if _, err := t.lock("definitions"); err != nil {
			return err
		}
		holding, err := all(t.ctx, t.Reader, docColumn[storedPause], "SELECT doc FROM pauses WHERE tenant = $1", order.Tenant)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(holding, func(p storedPause) bool { return key != "" && p.Key == pause.Key }); at >= 0 {
			if pause = holding[at]; encode(pause.NewPause) != encode(order.NewPause) {
				return contracts.Errorf(contracts.IdempotencyMismatch, "this Idempotency-Key was used for a different pause")
			}
			return nil
		}
		if !hasRoom(holding, pause) {
			return contracts.Errorf(contracts.Conflict, "%d pauses hold, which is the limit; resume some, or pause everything", MaxPauses)
		}
		pause.ID, pause.CreatedAt = NewID("pause"), t.Now
		t.exec("INSERT INTO pauses (id, doc, tenant) VALUES ($1, $2, $3)", pause.ID, encode(pause), pause.Tenant)
		t.nextGeneration()
		t.beginPass(PassHeld, "")
		started := api.PauseStarted{Pause: pause.ID, Tools: pause.Tools, Agents: pause.Agents, By: pause.By, Reason: pause.Reason}
		return t.auditFor(pause.Tenant, &started, onlyAgent(pause.Pause), pause.By)
	})
	return pause.Pause, err
}

// hasRoom lets one pause of everything past the limit, so that nothing stands in the way of an emergency stop.
func hasRoom(holding []storedPause, next storedPause) bool {
	holdsAll := func(p storedPause) bool { return len(p.Tools)+len(p.Agents) == 0 }
	return len(holding) < MaxPauses || holdsAll(next) && !slices.ContainsFunc(holding, holdsAll)
}

// FindPause returns one that holds.
func (r Reader) FindPause(ctx context.Context, id string) (api.Pause, error) {
	return one(ctx, r, "pause", docColumn[api.Pause], "SELECT doc FROM pauses WHERE id = $1", id)
}

// Resume deletes a pause, and returns it.
func (s *Store) Resume(ctx context.Context, id, by, reason string) (pause api.Pause, err error) {
	err = s.transact(ctx, func(t *txn) error {
		if _, err := t.lock("definitions"); err != nil {
			return err
		}
		if pause, err = t.FindPause(t.ctx, id); err != nil {
			return err
		}
		t.exec("DELETE FROM pauses WHERE id = $1", id)
		t.nextGeneration()
		t.beginPass(PassHeld, "")
		return t.auditFor(pause.Tenant, &api.PauseEnded{Pause: id, Tools: pause.Tools, Agents: pause.Agents, By: by, Reason: reason}, onlyAgent(pause), by)
	})
	return pause, err
}

// onlyAgent is the agent under which the audit trail lists a pause.
func onlyAgent(pause api.Pause) string {
	if len(pause.Agents) != 1 {
		return ""
	}
	return pause.Agents[0]
}

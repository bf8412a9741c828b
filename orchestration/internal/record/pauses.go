package record

import (
	"context"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// MaxPauses is how many may hold at once. Each start of a call is compared with them all.
const MaxPauses = 100

// storedPause has the digest of the Idempotency-Key that the pause came with, if there was one.
type storedPause struct {
	api.Pause
	Key string `json:"key_digest,omitempty"`
}

const selectPauses = "SELECT doc FROM pauses ORDER BY id"

// Pauses returns those that hold, oldest first.
func (r Reader) Pauses(ctx context.Context) ([]api.Pause, error) {
	return all(ctx, r, docColumn[api.Pause], selectPauses)
}

// Pause stores a pause. If one with the same key holds, it returns that one instead.
// A key is forgotten with its pause, so that an answer never stands for a pause that has ended.
func (s *Store) Pause(ctx context.Context, order api.NewPause, by, key string) (api.Pause, error) {
	pause := storedPause{Pause: api.Pause{NewPause: order, By: by}}
	if key != "" {
		pause.Key = digest(key)
	}
	err := s.transact(ctx, func(t *txn) error {
		if _, err := t.lock("definitions"); err != nil {
			return err
		}
		holding, err := all(t.ctx, t.Reader, docColumn[storedPause], selectPauses)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(holding, func(p storedPause) bool { return key != "" && p.Key == pause.Key }); at >= 0 {
			if pause = holding[at]; encode(pause.NewPause) != encode(order) {
				return contracts.Errorf(contracts.IdempotencyMismatch, "this Idempotency-Key was used for a different pause")
			}
			return nil
		}
		if !hasRoom(holding, pause) {
			return contracts.Errorf(contracts.Conflict, "%d pauses hold, which is the limit; resume some, or pause everything", MaxPauses)
		}
		pause.ID, pause.CreatedAt = NewID("pause"), t.Now
		t.exec("INSERT INTO pauses (id, doc) VALUES ($1, $2)", pause.ID, encode(pause))
		t.nextGeneration()
		t.beginPass(PassHeld, "")
		started := api.PauseStarted{Pause: pause.ID, Tools: pause.Tools, Agents: pause.Agents, By: by, Reason: pause.Reason}
		return t.audit(&started, onlyAgent(pause.Pause), by)
	})
	return pause.Pause, err
}

// hasRoom lets one pause of everything past the limit, so that nothing stands in the way of an emergency stop.
func hasRoom(holding []storedPause, next storedPause) bool {
	holdsAll := func(p storedPause) bool { return len(p.Tools)+len(p.Agents) == 0 }
	return len(holding) < MaxPauses || holdsAll(next) && !slices.ContainsFunc(holding, holdsAll)
}

// Resume deletes a pause, and returns it.
func (s *Store) Resume(ctx context.Context, id, by, reason string) (pause api.Pause, err error) {
	err = s.transact(ctx, func(t *txn) error {
		if _, err := t.lock("definitions"); err != nil {
			return err
		}
		if pause, err = one(t.ctx, t.Reader, "pause", docColumn[api.Pause], "SELECT doc FROM pauses WHERE id = $1", id); err != nil {
			return err
		}
		t.exec("DELETE FROM pauses WHERE id = $1", id)
		t.nextGeneration()
		t.beginPass(PassHeld, "")
		return t.audit(&api.PauseEnded{Pause: id, Tools: pause.Tools, Agents: pause.Agents, By: by, Reason: reason}, onlyAgent(pause), by)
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

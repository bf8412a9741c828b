package record

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts/api"
)

// erasedEvent is what remains of an event after erasure. It is hashed apart from
// the content, so it still verifies then. Stored hashes depend on its exact form: never change it.
type erasedEvent struct {
	Seq    int64                      `json:"seq"`
	Type   string                     `json:"type"`
	Time   string                     `json:"time"`
	Call   string                     `json:"call,omitempty"`
	Parent string                     `json:"parent,omitempty"`
	Data   map[string]json.RawMessage `json:"data"`
}

var keptKeys = []string{"tool", "effect", "attempt", "outcome", "request", "kind", "role", "quorum", "by", "decision", "status"}

func asErased(stored string) (s erasedEvent) {
	_ = json.Unmarshal([]byte(stored), &s) // a doc that is no event fails to verify
	maps.DeleteFunc(s.Data, func(key string, _ json.RawMessage) bool {
		// Whoever sends a message or cancels may be the user who is to be forgotten.
		return !slices.Contains(keptKeys, key) || key == "by" && (s.Type == "message" || s.Type == "task.cancelled")
	})
	return s
}

func nextHash(previous string, kept erasedEvent, contentDigest string) string {
	return digest(previous + encode(kept) + contentDigest)
}

type chained struct {
	seq               int64
	digest, hash, doc string
}

// chained returns some of a task's events, after the given one, as they are stored.
func (r Reader) chained(ctx context.Context, task string, after int64, limit int) ([]chained, error) {
	return all(ctx, r, func(c *chained) []any { return []any{&c.seq, &c.digest, &c.hash, &c.doc} },
		"SELECT seq, digest, hash, doc FROM events WHERE task = $1 AND seq > $2 ORDER BY seq LIMIT $3", task, after, limit)
}

func (r Reader) eachChained(ctx context.Context, task string, visit func(chained)) error {
	for after := int64(0); ; {
		rows, err := r.chained(ctx, task, after, batch)
		for _, row := range rows {
			visit(row)
			after = row.seq
		}
		if len(rows) < batch {
			return err
		}
	}
}

// Verify checks a task's events against their hashes. It holds the task's lock, so that an erasure is not taken for an alteration.
func (s *Store) Verify(ctx context.Context, id string) (chain api.Chain, err error) {
	if id == api.DefinitionsChain {
		return s.verifyDefinitions(ctx)
	}
	err = s.Update(ctx, id, func(tx *Tx) (err error) {
		chain, err = tx.verify()
		return err
	})
	if errors.Is(err, errOtherTask) {
		return api.Chain{Task: id, AlteredAt: 1}, nil
	}
	return chain, err
}

func (tx *Tx) verify() (api.Chain, error) {
	chain := api.Chain{Task: tx.Task.ID}
	done, erasing, err := tx.erasing()
	if err = cmp.Or(err, tx.checkNotBeingDeleted()); err != nil {
		return chain, err
	}
	err = tx.eachChained(tx.ctx, tx.Task.ID, func(row chained) {
		kept := asErased(row.doc)
		intact := row.digest == digest(tx.Task.Salt+row.doc)
		if tx.Task.Erased {
			intact = row.doc == encode(kept) || erasing && row.seq > done.Event
		}
		chain.Events, chain.Head = chain.Events+1, nextHash(chain.Head, kept, row.digest)
		if chain.AlteredAt == 0 && (!intact || row.seq != chain.Events || row.hash != chain.Head) {
			chain.AlteredAt = chain.Events
		}
	})
	if chain.AlteredAt == 0 && chain.Head != tx.Task.Head {
		chain.AlteredAt = min(chain.Events, tx.Task.LastEvent) + 1
	}
	return chain, err
}

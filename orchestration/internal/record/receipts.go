package record

import (
	"context"
	"crypto/ed25519"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/signed"
)

// SignWith gives the record the key for its receipts and checkpoints. It must be called before any work.
func (s *Store) SignWith(key ed25519.PrivateKey) { s.signingKey = key }

// signReceipt vouches for what this transaction does, if there is a key to do it with.
func (t *txn) signReceipt(receipt signed.Statement) {
	if t.signingKey == nil {
		return
	}
	receipt.At = t.Now
	s := signed.Sign(t.signingKey, receipt)
	t.exec(`INSERT INTO receipts (subject, kind, body, signature) VALUES ($1, $2, $3, $4)
		ON CONFLICT (subject, kind) DO UPDATE SET body = excluded.body, signature = excluded.signature`, receipt.Subject, string(receipt.Kind), s.Body, s.Signature)
}

// signErasure says whose the task was. Otherwise it could be given to a user who is about to be erased, and go with them.
func (tx *Tx) signErasure() error {
	if tx.signingKey == nil {
		return nil
	}
	row, err := tx.taskRow(tx.ctx, tx.Task.ID)
	was := row.state(tx.Task)
	if tx.Task.Erased {
		was.People = "" // nobody knows any more
	}
	tx.signReceipt(signed.Statement{Kind: signed.Erasure, Subject: tx.Task.ID, Origin: was.Origin, People: was.People})
	return err
}

// ConfirmErasure signs for an erasure that has no receipt, as when a replica without the key has made it. It is for an admin's order that names this task.
func (tx *Tx) ConfirmErasure() error {
	if tx.signingKey == nil || !tx.Task.Erased {
		return nil
	}
	receipt, err := tx.receipt(tx.ctx, signed.Erasure, tx.Task.ID)
	if receipt == nil && err == nil {
		return tx.signErasure()
	}
	return err
}

func (r Reader) taskRow(ctx context.Context, id string) (taskRow, error) {
	return one(ctx, r, "task", taskRowFields, "SELECT "+taskRowColumns+" FROM tasks WHERE id = $1", id)
}

// receipt returns nil if there is none.
func (r Reader) receipt(ctx context.Context, kind signed.Kind, subject string) (*api.Signed, error) {
	found, err := all(ctx, r, func(s *api.Signed) []any { return []any{&s.Body, &s.Signature} },
		"SELECT body, signature FROM receipts WHERE subject = $1 AND kind = $2", subject, string(kind))
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

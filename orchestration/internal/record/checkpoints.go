package record

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/signed"
)

// quietCheckpoint is how often one is signed while nothing changes, so that an old one always means trouble.
const quietCheckpoint = time.Hour

// Signer makes the checkpoints. Several may run beside each other: each number can be taken only once.
type Signer struct {
	Store *Store
	// Every is the time between two passes over the tasks that have changed.
	Every time.Duration

	// began is when the latest pass did, and after is the last task of one that is under way.
	began time.Time
	after string
	// made is this signer's latest checkpoint. The next follows it even if it is gone, so that the gap shows.
	made lastCheckpoint
}

type lastCheckpoint struct {
	hash string
	signed.Statement
}

var errCheckpointTaken = errors.New("another replica has made the checkpoint")

// Sweep begins a pass if one is due, and goes on with it until ctx ends.
func (s *Signer) Sweep(ctx context.Context) error {
	if s.after == "" && time.Since(s.began) < s.Every {
		return nil
	}
	if s.after == "" {
		s.began = Now()
	}
	for {
		err := s.signBatch(ctx)
		if err != nil && s.after == "" {
			s.began = time.Time{}
		}
		if ctx.Err() != nil || errors.Is(err, errCheckpointTaken) {
			return nil // the next sweep goes on
		}
		if err != nil || s.after == "" {
			return err
		}
	}
}

func (s *Signer) signBatch(ctx context.Context) error {
	// The last checkpoint is read first. So whoever takes the next number has read nothing older than it covers.
	last, err := s.Store.lastCheckpoint(ctx)
	if err != nil {
		return err
	}
	if s.made.Number > 0 && s.made.Number >= last.Number {
		last = s.made
	}
	rows, rowsErr := all(ctx, s.Store.Reader, taskRowFields, "SELECT "+taskRowColumns+" FROM tasks WHERE NOT signed AND id > $1 ORDER BY id LIMIT $2", s.after, batch)
	before, headsErr := s.Store.lastHeads(ctx, rows)
	definitions, err := all(ctx, s.Store.Reader, chainedFields, "SELECT seq, hash, '' FROM definition_events ORDER BY seq DESC LIMIT 1")
	if err = cmp.Or(rowsErr, headsErr, err); err != nil {
		return err
	}
	definition := append(definitions, chained{})[0]
	next := signed.Statement{
		Kind: signed.Checkpoint, At: Now(), Number: last.Number + 1, Previous: last.hash, DefinitionEvents: definition.seq, DefinitionsHead: definition.hash,
	}
	var heads [][]any
	for _, row := range rows {
		if h, changed := nextHead(row, before[row.id], next.At); changed {
			next.Heads = signed.AddHead(next.Heads, row.id, h)
			heads = append(heads, []any{row.id, next.Number, h.Events, h.Head, h.Origin, h.People, h.Erased, h.IdleSince})
			if before[row.id].Checkpoint == 0 {
				next.NewTasks = append(next.NewTasks, row.id)
			}
		}
	}
	after := ""
	if len(rows) == batch {
		after = rows[batch-1].id
	} else {
		next.Covers = s.began
	}
	if len(heads) > 0 || next.DefinitionsHead != last.DefinitionsHead || next.At.Sub(last.At).Abs() >= quietCheckpoint {
		err = s.store(ctx, next, heads)
	}
	if err == nil {
		err = s.Store.markSigned(ctx, rows)
	}
	if err == nil {
		s.after = after
	}
	return err
}

func nextHead(row taskRow, before api.SignedHead, now time.Time) (next api.SignedHead, changed bool) {
	task, readable := row.task()
	next.TaskState = row.state(task)
	if next.IdleSince = idleSince(task).UnixMicro(); idleSince(task).IsZero() {
		next.IdleSince = 0
	} else if before.Checkpoint != 0 { // the time in the row could be forged, to have retention delete the task
		next.IdleSince = now.UnixMicro()
	}
	return next, readable && next.Events > 0 && (next.TaskState != before.TaskState || (next.IdleSince == 0) != (before.IdleSince == 0))
}

func (s *Signer) store(ctx context.Context, next signed.Statement, heads [][]any) error {
	checkpoint := signed.Sign(s.Store.signingKey, next)
	err := s.Store.transact(ctx, func(t *txn) error {
		if t.exec("INSERT INTO checkpoints (number, definition_events, body, signature) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
			next.Number, next.DefinitionEvents, checkpoint.Body, checkpoint.Signature) == 0 {
			return errCheckpointTaken
		}
		t.queue(inserts("signed_heads (task, "+headColumns+")", heads, "")...)
		return nil
	})
	if err == nil {
		s.made = lastCheckpoint{signed.Hash(checkpoint.Body), next}
		slog.InfoContext(ctx, "signed a checkpoint", "checkpoint", signed.Name(next.Number, s.made.hash), "tasks", len(heads))
	}
	return err
}

// lastCheckpoint checks no signature. If the row is forged, the next checkpoint holds the proof of that.
func (r Reader) lastCheckpoint(ctx context.Context) (last lastCheckpoint, _ error) {
	rows, err := all(ctx, r, chainedFields, "SELECT number, '', body FROM checkpoints ORDER BY number DESC LIMIT 1")
	for _, row := range rows {
		_ = doc{&last.Statement}.Scan(row.doc)
		last.Number, last.hash = row.seq, signed.Hash(row.doc)
	}
	return last, err
}

func (r Reader) lastHeads(ctx context.Context, of []taskRow) (_ map[string]api.SignedHead, err error) {
	type taskHead struct {
		task string
		api.SignedHead
	}
	ids, heads := make([]string, len(of)), map[string]api.SignedHead{}
	for i, row := range of {
		ids[i] = row.id
	}
	inChunks(ids, nil, func(places string, args []any) {
		found, failed := all(ctx, r, func(h *taskHead) []any { return append(headFields(&h.SignedHead), &h.task) },
			"SELECT "+headColumns+", task FROM signed_heads WHERE (task, checkpoint) IN (SELECT task, max(checkpoint) FROM signed_heads WHERE task IN ("+places+") GROUP BY task)", args...)
		for _, h := range found {
			heads[h.task] = h.SignedHead
		}
		err = cmp.Or(err, failed)
	})
	return heads, err
}

// markSigned leaves out a task that has changed since it was read. It holds few locks at a time, and only briefly.
func (s *Store) markSigned(ctx context.Context, rows []taskRow) error {
	const locksAtOnce = 32
	for some := range slices.Chunk(rows, locksAtOnce) {
		err := s.transactPastDeadlocks(ctx, func(t *txn) error {
			for _, row := range some {
				t.queue(statement{"UPDATE tasks SET signed = TRUE WHERE id = $1 AND doc = $2", []any{row.id, row.doc}})
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

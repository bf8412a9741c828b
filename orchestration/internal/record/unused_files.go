package record

import (
	"cmp"
	"context"

	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// A file goes in two steps. First it is removed: its row forgets all but where the bytes are. Once those are deleted, so is the row.

// partsAtOnce bounds a transaction that deletes the bytes of a file.
const partsAtOnce = 4

// letGoOfFiles leaves an erased task's files, and its workers' uploads, to [Store.RemoveUnusedFiles].
func (tx *Tx) letGoOfFiles() {
	tx.exec("UPDATE task_files SET task = NULL WHERE task = $1", tx.Task.ID)
	tx.exec("UPDATE files SET expires_at = 0 WHERE task = $1 AND task <> ''", tx.Task.ID)
}

// ExpireUploads does the same for those of an owner's files that no task has taken, in the scope's tenant.
func (s *Store) ExpireUploads(ctx context.Context, owner string) error {
	if !Storable(owner) {
		return nil
	}
	return s.write(ctx, "UPDATE files SET expires_at = 0 WHERE owner = $1 AND attempt = '' AND expires_at IS NOT NULL AND tenant = $2", owner, tenancy.Of(ctx).Tenant)
}

// RemoveUnusedFiles removes those that no task has taken in time, and those that no task has any more.
func (s *Store) RemoveUnusedFiles(ctx context.Context) error {
	for {
		due, err := all(ctx, s.Reader, column[string],
			"SELECT file FROM task_files WHERE task IS NULL UNION ALL SELECT id FROM files WHERE expires_at <= $1 LIMIT $2", micros(Now()), batch)
		if len(due) == 0 {
			return err
		}
		for _, id := range due {
			if err := s.transact(ctx, func(t *txn) error { return s.removeIfUnused(t, id) }); err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
		}
	}
}

const asRemoved = `name = '', content_type = '', size = 0, sha256 = '', owner = '', task = '', attempt = '', expires_at = NULL, removed_at = $2`

func (s *Store) removeIfUnused(t *txn, id string) error {
	t.lockFile(id)
	t.exec("DELETE FROM task_files WHERE file = $1 AND task IS NULL", id)
	t.exec("UPDATE files SET "+asRemoved+" WHERE id = $1 AND (expires_at IS NULL OR expires_at <= $2) AND NOT "+inSomeTask, id, micros(t.Now))
	s.needCheckpointIn(t)
	return nil
}

// RemoveFile gives up an upload. Its row may have gone while bytes were still being written, and then comes back for them.
func (s *Store) RemoveFile(ctx context.Context, file state.File) error {
	return s.transact(ctx, func(t *txn) error {
		t.beginFile(file, "", t.Now)
		t.exec("UPDATE files SET "+asRemoved+" WHERE id = $1", file.ID, micros(t.Now))
		return nil
	})
}

// BucketsOfRemovedFiles says where bytes are still to be deleted. The database, whose name is "", is first.
func (r Reader) BucketsOfRemovedFiles(ctx context.Context) ([]string, error) {
	return all(ctx, r, column[string], "SELECT DISTINCT bucket FROM files WHERE removed_at IS NOT NULL ORDER BY bucket")
}

// RemovedFile is one whose bytes are still to be deleted.
type RemovedFile struct {
	ID string
	at int64
}

// RemovedFiles lists some of the files whose bytes are still in one of those.
func (r Reader) RemovedFiles(ctx context.Context, bucket string) ([]RemovedFile, error) {
	return all(ctx, r, func(f *RemovedFile) []any { return []any{&f.ID, &f.at} },
		"SELECT id, removed_at FROM files WHERE removed_at IS NOT NULL AND bucket = $1 ORDER BY removed_at LIMIT $2", bucket, batch)
}

// PutOffDeletion moves a removed file to the end of that list, so that one which cannot be deleted holds up no other.
func (s *Store) PutOffDeletion(ctx context.Context, id string) error {
	return s.write(ctx, "UPDATE files SET removed_at = $1 WHERE id = $2", micros(Now()), id)
}

// DeleteParts deletes a file's bytes in the database, a few at a time.
func (s *Store) DeleteParts(ctx context.Context, id string) (err error) {
	for deleted := int64(partsAtOnce); deleted == partsAtOnce && err == nil; {
		err = s.transact(ctx, func(t *txn) error {
			deleted = t.exec("DELETE FROM file_parts WHERE file = $1 AND position IN (SELECT position FROM file_parts WHERE file = $1 LIMIT $2)", id, partsAtOnce)
			return nil
		})
	}
	return err
}

// DeleteFile deletes what the database has of a removed file. The row stays if [Store.RemoveFile] has since told of more bytes.
func (s *Store) DeleteFile(ctx context.Context, file RemovedFile) error {
	if err := s.DeleteParts(ctx, file.ID); err != nil {
		return err
	}
	return s.transact(ctx, func(t *txn) error {
		t.exec("DELETE FROM files WHERE id = $1 AND removed_at = $2", file.ID, file.at)
		s.needCheckpointIn(t)
		return nil
	})
}

func (s *Store) needCheckpointIn(t *txn) {
	(&Tx{txn: t, checkpoints: s.checkpoint != nil}).needCheckpoint()
}

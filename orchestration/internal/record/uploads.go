package record

import (
	"context"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/state"
)

// A file's row is written before any of its bytes, so that whatever a crash leaves behind expires.

const arriving = " WHERE id = $1 AND sha256 = '' AND removed_at IS NULL"

// BeginFile adds a file that has no bytes yet. No task can take it before [Store.CompleteFile].
func (s *Store) BeginFile(ctx context.Context, file state.File, expires time.Time) error {
	return s.transact(ctx, func(t *txn) error {
		t.beginFile(file, "", expires)
		return nil
	})
}

// BeginResultFile is [Store.BeginFile] for a worker, which may ask twice. The file goes if the task is erased.
func (tx *Tx) BeginResultFile(file state.File, expires time.Time) {
	file.Tenant = tx.Task.Tenant
	tx.beginFile(file, tx.Task.ID, expires)
}

func (t *txn) beginFile(f state.File, task string, expires time.Time) {
	t.exec(`INSERT INTO files (id, name, content_type, size, sha256, received, bucket, owner, task, attempt, expires_at, tenant)
		VALUES ($1, $2, $3, $4, '', 0, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING`,
		f.ID, f.Name, f.ContentType, f.Size, f.Bucket, f.Owner, task, f.Attempt, micros(expires), f.Tenant)
}

// Upload returns a file whether or not it is whole.
func (r Reader) Upload(ctx context.Context, id string) (state.File, error) {
	return one(ctx, r, "file", fileFields, selectFile+" WHERE removed_at IS NULL AND id = $1", id)
}

// AppendToFile stores a part if the file has come exactly as far as its offset, and else does nothing.
func (s *Store) AppendToFile(ctx context.Context, id string, offset int64, data []byte) error {
	return s.transact(ctx, func(t *txn) error {
		if t.exec("UPDATE files SET received = $3"+arriving+" AND received = $2", id, offset, offset+int64(len(data))) == 1 {
			t.queue(statement{"INSERT INTO file_parts (file, position, data) VALUES ($1, $2, $3)", []any{id, offset, data}})
		}
		return nil
	})
}

// FilePart returns the bytes from an offset to the end of the part that has it.
func (r Reader) FilePart(ctx context.Context, id string, offset int64) ([]byte, error) {
	type part struct {
		position int64
		data     []byte
	}
	found, err := one(ctx, r, "file", func(p *part) []any { return []any{&p.position, &p.data} },
		"SELECT position, data FROM file_parts WHERE position <= $1 AND file = $2 ORDER BY position DESC LIMIT 1", offset, id)
	if err == nil && offset >= found.position+int64(len(found.data)) {
		err = contracts.Errorf(contracts.NotFound, "the file %s has no byte %d", id, offset)
	}
	if err != nil {
		return nil, err
	}
	return found.data[offset-found.position:], nil
}

// CompleteFile says that all bytes are stored. It does nothing to a file that is whole, or has been removed.
func (s *Store) CompleteFile(ctx context.Context, file contracts.File) error {
	return s.write(ctx, "UPDATE files SET content_type = $2, size = $3, sha256 = $4"+arriving, file.ID, file.ContentType, file.Size, file.SHA256)
}

// ReuseFile finds an owner's file that differs from the given one only by its id. If no task has that, it expires anew.
func (s *Store) ReuseFile(ctx context.Context, like state.File, expires time.Time) (contracts.File, error) {
	file, err := one(ctx, s.Reader, "file", fileFields, selectFile+usable+" AND attempt = '' AND owner = $2 AND sha256 = $3 AND content_type = $4 AND name = $5 AND tenant = $6 ORDER BY id LIMIT 1",
		micros(Now()), like.Owner, like.SHA256, like.ContentType, like.Name, like.Tenant)
	if err != nil {
		return contracts.File{}, err
	}
	return file.File, s.write(ctx, "UPDATE files SET expires_at = $1 WHERE id = $2 AND expires_at IS NOT NULL", micros(expires), file.ID)
}

package record

import (
	"context"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/state"
)

const (
	fileColumns = "files.id, name, content_type, size, sha256, owner, attempt, received, bucket, files.tenant"
	selectFile  = "SELECT " + fileColumns + " FROM files"
	inSomeTask  = "EXISTS (SELECT 1 FROM task_files WHERE file = files.id AND task_files.task IS NOT NULL)"
	// usable holds for a file that is whole, and that a task has or may still take. $1 is the time.
	usable = " WHERE sha256 <> '' AND (expires_at > $1 OR " + inSomeTask + ")"
	ofTask = " JOIN task_files ON file = files.id WHERE task_files.task = $1 AND sha256 <> ''"
)

func fileFields(f *state.File) []any {
	return []any{&f.ID, &f.Name, &f.ContentType, &f.Size, &f.SHA256, &f.Owner, &f.Attempt, &f.Received, &f.Bucket, &f.Tenant}
}

// File returns one that is whole, and that a task has or may still take.
func (r Reader) File(ctx context.Context, id string) (state.File, error) {
	return one(ctx, r, "file", fileFields, selectFile+usable+" AND id = $2", micros(Now()), id)
}

// LockFile is [Reader.File], and keeps the file from being removed until the transaction ends.
func (tx *Tx) LockFile(id string) (state.File, error) {
	tx.lockFile(id)
	return tx.File(tx.ctx, id)
}

// lockFile is a statement of its own, so that the next one sees what was committed while it waited.
func (t *txn) lockFile(id string) {
	if Storable(id) {
		t.exec("UPDATE files SET size = size WHERE id = $1", id)
	}
}

// TaskFile returns one of a task's files.
func (r Reader) TaskFile(ctx context.Context, task, id string) (contracts.File, error) {
	file, err := one(ctx, r, "file", fileFields, selectFile+ofTask+" AND files.id = $2", task, id)
	return file.File, err
}

// TaskFiles returns all of them.
func (r Reader) TaskFiles(ctx context.Context, task string) ([]state.File, error) {
	return all(ctx, r, fileFields, selectFile+ofTask+" ORDER BY files.id", task)
}

// FileUse selects tasks that have a file. An empty field selects all.
type FileUse struct {
	Submitters []string
	// InRequest selects those that have shown the file with a request.
	Evaluation, InRequest bool
}

// AnyTaskHas reports whether one of the selected tasks has the file.
func (r Reader) AnyTaskHas(ctx context.Context, file string, by FileUse) (bool, error) {
	var f filter
	f.require("file = %s", file)
	f.addOneOf("submitter", by.Submitters)
	if by.Evaluation {
		f.require("evaluation")
	}
	if by.InRequest {
		f.require("in_request")
	}
	found, err := all(ctx, r, column[int], "SELECT 1 FROM task_files JOIN tasks ON id = task"+f.where()+" LIMIT 1", f.args...)
	return len(found) > 0, err
}

// saveFiles gives a task the files that it has taken, and notes which of them its requests show.
func (tx *Tx) saveFiles(changes state.Changes) {
	for _, file := range changes.Files {
		tx.queue(
			statement{"INSERT INTO task_files (task, file, in_request) VALUES ($1, $2, FALSE) ON CONFLICT DO NOTHING", []any{tx.Task.ID, file.ID}},
			statement{"UPDATE files SET expires_at = NULL, task = '', attempt = '' WHERE id = $1", []any{file.ID}},
		)
	}
	for _, request := range changes.Requests {
		for _, file := range request.Files {
			tx.queue(statement{"UPDATE task_files SET in_request = TRUE WHERE task = $1 AND file = $2", []any{tx.Task.ID, file.ID}})
		}
	}
}

// EventsWithFiles returns those of a task's events that have the digest of a file, and perhaps some more.
func (r Reader) EventsWithFiles(ctx context.Context, task string) ([]api.Event, error) {
	return all(ctx, r, docColumn[api.Event], `SELECT doc FROM events
		WHERE task = $1 AND type IN ('message', 'history', 'call.result', 'call.settled') AND doc LIKE '%"sha256":%' ORDER BY seq`, task)
}

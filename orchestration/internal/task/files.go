package task

import (
	"cmp"
	"context"
	"io"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/filestore"
)

// UploadFile stores a file, which is the caller's alone until a task has it.
func (s *Service) UploadFile(ctx context.Context, caller Caller, name, contentType string, content io.Reader) (contracts.File, error) {
	return s.files.Put(ctx, filestore.Upload{Tenant: caller.Tenant, Owner: caller.Name, Name: name, ContentType: contentType}, content)
}

// UploadOnce is [Service.UploadFile] for a client that sends the same file again with each message.
func (s *Service) UploadOnce(ctx context.Context, caller Caller, name, contentType string, content []byte) (contracts.File, error) {
	return s.files.PutOnce(ctx, filestore.Upload{Tenant: caller.Tenant, Owner: caller.Name, Name: name, ContentType: contentType}, content)
}

// RemoveUnusedFiles is the sweep that deletes what no task has.
func (s *Service) RemoveUnusedFiles(ctx context.Context) error {
	if err := s.files.RemoveUnused(ctx); ctx.Err() == nil {
		return err
	}
	return nil // the next sweep goes on
}

var errNoAttempt = contracts.Errorf(contracts.NotFound, "there is no such attempt, or it has finished")

// Download gives a worker part of a file that its attempt has as an argument.
func (s *Service) Download(ctx context.Context, tool string, in contracts.Download) (contracts.Downloaded, error) {
	if err := s.checkArgument(ctx, tool, in); err != nil {
		return contracts.Downloaded{}, err
	}
	file, err := s.record.File(ctx, in.File)
	switch {
	case err != nil:
		return contracts.Downloaded{}, err
	case in.Offset < 0 || in.Offset > file.Size:
		return contracts.Downloaded{}, contracts.Errorf(contracts.Invalid, "offset is between 0 and the file's size, which is %d", file.Size)
	}
	content, err := s.files.Open(ctx, file, in.Offset)
	if err != nil {
		return contracts.Downloaded{}, err
	}
	defer content.Close()
	data := make([]byte, min(contracts.ChunkBytes, file.Size-in.Offset))
	_, err = io.ReadFull(content, data)
	return contracts.Downloaded{Data: data}, err
}

// checkArgument fails unless the attempt has the file as an argument, and its task still has it.
func (s *Service) checkArgument(ctx context.Context, tool string, in contracts.Download) error {
	subject, err := s.callTo(ctx, tool, in.Call)
	if !subject.Unfinished(in.Claim) {
		return cmp.Or[error](err, errNoAttempt)
	}
	if subject, err = s.record.Call(ctx, subject.ID); err != nil { // with its arguments
		return err
	}
	version, err := s.committer.Catalog.Version(ctx, s.record.Reader, definition.RefOf(subject.Kind, subject.Tool, subject.ToolVersion))
	if err != nil {
		return err
	}
	admitted, err := version.Tool()
	if err != nil {
		return err
	}
	if !slices.Contains(admitted.Schema.FileIDs(subject.Arguments), in.File) {
		return contracts.Errorf(contracts.NotFound, "the call has no file %q among its arguments", text.Clip(in.File, 100))
	}
	_, err = s.record.TaskFile(ctx, subject.Task, in.File)
	return err
}

// Upload stores part of a file for an attempt's result.
func (s *Service) Upload(ctx context.Context, tool string, in contracts.Upload) (answer contracts.Uploaded, err error) {
	switch size := int64(len(in.Data)); {
	case in.Size > contracts.MaxFileBytes:
		return answer, filestore.ErrTooLarge
	case in.Index < 0 || in.Index >= contracts.MaxFiles:
		return answer, contracts.Errorf(contracts.TooLarge, "a result may have %d files, whose indexes begin at 0", contracts.MaxFiles)
	case size == 0 && in.Size != 0 || size > contracts.ChunkBytes || in.Offset < 0 || in.Offset > in.Size-size:
		return answer, contracts.Errorf(contracts.Invalid, "a part has 1 to %d bytes, which lie within the file's size", contracts.ChunkBytes)
	}
	running := false
	err = s.updateCallAlone(ctx, tool, in.Call, func(tx *commit.Tx, subject call.Call) error {
		if running = subject.Unfinished(in.Claim); running && in.Offset == 0 {
			s.files.BeginParts(tx.Tx, in, subject.Timeout.Duration())
		}
		return nil
	})
	if err != nil || !running {
		return answer, cmp.Or[error](err, errNoAttempt)
	}
	answer.File, err = s.files.PutPart(ctx, in)
	return answer, err
}

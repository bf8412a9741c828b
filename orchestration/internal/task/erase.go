package task

import (
	"cmp"
	"context"
	"errors"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/filestore"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// Erase cancels a task's open work and removes its content. If that is pending, the bytes are still on the disk or in the bucket.
func (s *Service) Erase(ctx context.Context, id, by string) (pending bool, err error) {
	err = s.committer.Update(ctx, id, func(tx *commit.Tx) error {
		_, err := tx.Apply(lifecycle.Erase{By: by})
		return cmp.Or(err, tx.ConfirmErasure())
	})
	if err != nil {
		return false, err
	}
	if err := s.eraseUndos(ctx, id, by); err != nil {
		return false, err
	}
	return s.overwrite(ctx)
}

// EraseUser erases every task of an end user, and their connections. Their tokens end first, so that they start no more.
func (s *Service) EraseUser(ctx context.Context, user, by string) (erased api.Erasure, err error) {
	if ctx, err = s.query.OneUser(ctx, user); err != nil {
		return erased, err
	}
	if err := cmp.Or(s.record.EndUserTokens(ctx, user), s.record.ForgetName(ctx, user), s.record.ExpireUploads(ctx, user)); err != nil {
		return erased, err
	}
	for more := user != ""; more; {
		// An erased task has no user, so the first page is always the next.
		page, err := s.record.Tasks(ctx, record.TaskFilter{User: user}, record.Page{Limit: 100})
		for _, task := range page.Items {
			done, failed := s.eraseIf(ctx, task.ID, by, func(locked state.Task) bool { return locked.User == user })
			if done && failed == nil {
				failed = s.eraseUndos(ctx, task.ID, by)
			}
			err = errors.Join(err, failed)
		}
		if err != nil {
			return erased, err
		}
		erased.Tasks, more = erased.Tasks+len(page.Items), page.Next != ""
	}
	// This comes last, when no request is left whose link could begin another consent.
	if erased.Connections, err = s.connections.EraseUser(ctx, user, by); err != nil {
		return erased, err
	}
	erased.Pending, err = s.overwrite(ctx)
	return erased, err
}

// eraseIf is for a task that a search has found. An erasure is signed, so a planted row must not be able to bring one about.
func (s *Service) eraseIf(ctx context.Context, id, by string, meant func(state.Task) bool) (done bool, err error) {
	err = s.committer.Update(ctx, id, func(tx *commit.Tx) error {
		if done = !tx.Task.Erased; done && !meant(tx.Task) {
			return contracts.Errorf(contracts.Conflict, "%s was not erased, since the database contradicts itself on whose it is; run `callyard audit verify`", id)
		}
		_, err := tx.Apply(lifecycle.Erase{By: by})
		return err
	})
	return done, err
}

// overwrite finishes the erasure of long tasks and of files. It outwaits the orchestrator's own short reads. It leaves a longer one to [Service.FinishErasures].
func (s *Service) overwrite(ctx context.Context) (pending bool, err error) {
	const tries, pause = 10, 100 * time.Millisecond
	ctx = tenancy.All(ctx) // these finish whatever anyone has begun
	if err := s.record.FinishErasing(ctx); err != nil {
		return false, err
	}
	inBucket := s.files.RemoveUnused(ctx)
	if inBucket != nil && !errors.Is(inBucket, filestore.ErrBucket) {
		return false, inBucket
	}
	for try := 1; ; try++ {
		if pending, err = s.record.OverwriteErased(ctx); !pending || err != nil || try == tries {
			return pending || inBucket != nil, err
		}
		time.Sleep(pause)
	}
}

// FinishErasures erases and overwrites what erasures have left pending, also before a restart.
func (s *Service) FinishErasures(ctx context.Context) error {
	if err := s.record.FinishErasing(ctx); ctx.Err() != nil {
		return nil // the next sweep goes on
	} else if err != nil {
		return err
	}
	pending, err := s.record.OverwriteErased(ctx)
	if pending && err == nil {
		return errors.New("erased content stays in the SQLite files until another program ends its read of them")
	}
	return err
}

package connection

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/record"
)

const (
	// refreshLease outlasts the request to the provider and the tries to store its answer.
	refreshLease = time.Minute
	// maxFailures is how many refreshes may fail in a row before the calls that wait for one end.
	maxFailures = 5
	firstPause  = time.Second
)

// beginRefresh does nothing if another caller, on any replica, has the lease.
func (s *Service) beginRefresh(ctx context.Context, row record.Connection, old tokens) error {
	granted, err := s.record.LeaseRefresh(ctx, row, refreshLease)
	if granted {
		s.refreshes.Go(func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refreshLease-margin)
			defer cancel()
			if err := s.refresh(ctx, row, old); err != nil {
				slog.WarnContext(ctx, "a user's token could not be refreshed", "connection", row.Name, "id", row.ID, "error", err)
			}
		})
	}
	return err
}

func (s *Service) refresh(ctx context.Context, row record.Connection, old tokens) error {
	p, err := s.provider(ctx, row.Name)
	if err != nil {
		return s.noteFailure(ctx, row, err)
	} else if !p.gave(old) {
		return s.record.Lapse(ctx, row)
	}
	token, err := p.refresh(ctx, old.Refresh)
	if s.forgetIfUnknown(ctx, p, err) {
		return s.record.Lapse(ctx, row)
	} else if err != nil {
		return s.noteFailure(ctx, row, err)
	}
	fresh := tokens{Access: token.AccessToken, Refresh: token.RefreshToken, Previous: old.Access, Source: p.source}
	saved, err := s.saveRefresh(ctx, row, s.sealTokens(row.Account(), fresh, token.Expiry))
	if saved || err != nil || p.revokeURL == "" {
		return err
	}
	// If the account was revoked meanwhile, the provider has yet to hear of the tokens that it has just made.
	if now, err := s.record.Connection(ctx, row.Account()); err != nil || now.Status == api.ConnectionActive {
		return err
	}
	return p.revoke(ctx, fresh)
}

// saveRefresh outwaits a short outage of the database, since the old refresh token may be void by now.
func (s *Service) saveRefresh(ctx context.Context, row record.Connection, fresh record.NewTokens) (saved bool, err error) {
	for {
		if saved, err = s.record.SaveRefresh(ctx, row, fresh); err == nil {
			return saved, nil
		}
		select {
		case <-ctx.Done():
			return false, err
		case <-time.After(firstPause):
		}
	}
}

func (s *Service) noteFailure(ctx context.Context, row record.Connection, cause error) error {
	failures, pause := row.Failures+1, firstPause<<min(row.Failures, maxFailures-2)
	if failed, ok := errors.AsType[*fault](cause); ok && failed.grantEnded {
		return s.record.Lapse(ctx, row)
	} else if ok && failed.lasting {
		failures = max(failures, maxFailures)
	}
	return errors.Join(cause, s.record.FailRefresh(ctx, row, failures, cause.Error(), pause))
}

package task

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/connection"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/state"
)

// A user's token is added to the answer here, and taken out of reports here, so that the rules never hold it.

func accountOf(task state.Task, subject call.Call) connection.Account {
	return connection.Account{Tenant: task.Tenant, User: task.User, Name: subject.Connection}
}

func attemptOf(subject call.Call, in contracts.Start) connection.Attempt {
	attempt := connection.Attempt{QueuedSince: subject.Since}
	// The repeat of a start that has been granted cannot come back later without using up the attempt.
	if subject.Awaits(in.Claim) {
		if attempt.Timeout = subject.Timeout.Duration(); in.Asks {
			attempt.AskFor = subject.AskFor().Duration()
		}
	}
	return attempt
}

// startWithToken has the token before it asks for the attempt, so that no fault of a provider uses one up.
func (s *Service) startWithToken(ctx context.Context, subject call.Call, in contracts.Start) (contracts.Started, error) {
	later := contracts.Started{Action: contracts.Later, Delay: contracts.ToMillis(min(100*time.Millisecond+time.Since(subject.Since)/10, 2*time.Second))}
	task, err := s.record.Task(ctx, subject.Task)
	if err != nil {
		return contracts.Started{}, err
	} else if !s.connections.Serves(subject.Connection, subject.Tool) { // the file has changed since the call was admitted
		return later, s.Recheck(ctx, task.ID)
	}
	token, err := s.connections.Token(ctx, accountOf(task, subject), attemptOf(subject, in))
	switch unavailable, givesUp := errors.AsType[*connection.UnavailableError](err); {
	case givesUp:
		slog.ErrorContext(ctx, "a call cannot have its user's token", "connection", subject.Connection, "call", subject.ID, "error", err)
		_, err = s.committer.Apply(ctx, task.ID, lifecycle.NoToken{Call: subject.ID, Why: unavailable.Why})
		return contracts.Started{Action: contracts.Skip}, err
	case errors.Is(err, connection.ErrNotConnected):
		return later, s.Recheck(ctx, task.ID) // not skip: the call stays queued if a token has just come
	case errors.Is(err, connection.ErrRefreshing):
		return later, s.committer.Queues.Delayed(ctx, task.Tenant, subject.ID)
	case err != nil:
		return contracts.Started{}, err
	}
	outcome, err := s.committer.Apply(ctx, task.ID, lifecycle.StartWithToken{Start: lifecycle.Start(in), TokenVersion: token.Version})
	if err == nil && outcome.Started.Action == contracts.Run {
		outcome.Started.AccessToken = token.Text
	}
	return outcome.Started, cmp.Or(err, s.noteHandBack(ctx, in.Call, outcome.Started))
}

// finishWithToken notes a refusal before the call hears of it, so that its next attempt cannot get the same token.
func (s *Service) finishWithToken(ctx context.Context, subject call.Call, in contracts.Finish) error {
	task, err := s.record.Task(ctx, subject.Task)
	if err != nil {
		return err
	}
	hide, err := s.connections.Hider(ctx, s.record.Reader, accountOf(task, subject))
	if err == nil && in.TokenRefused && in.Outcome == contracts.NoEffect {
		err = s.connections.Refused(ctx, accountOf(task, subject), subject.Attempts[in.Attempt-1].TokenVersion)
	}
	if err != nil {
		return err
	}
	if hidden := hide(in.Result); len(in.Result) > 0 && string(hidden) != string(in.Result) {
		in.Result = jsonx.FromOutput(hidden)
	}
	if in.Detail = string(hide([]byte(in.Detail))); in.Error != nil {
		in.Error.Message = string(hide([]byte(in.Error.Message)))
	}
	_, err = s.committer.Apply(ctx, task.ID, lifecycle.Finish(in))
	return err
}

// withoutToken is for what a worker says while its attempt runs.
func (s *Service) withoutToken(tx *commit.Tx, subject call.Call, said []byte) ([]byte, error) {
	if subject.Connection == "" || len(said) == 0 {
		return said, nil
	}
	hide, err := s.connections.Hider(tx.Context(), tx.Reader, accountOf(tx.Task, subject))
	return hide(said), err
}

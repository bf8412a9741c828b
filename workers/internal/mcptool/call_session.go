package mcptool

import (
	"context"
	"errors"
	"time"

	"callyard.dev/callyard/workers/internal/engine"
)

// sessionFor returns the session for the context's call, which must end with done. In the newest protocol, each request
// stands alone. In the older ones a session belongs to whoever has opened it, so a call with a user's token gets its own.
func (s *server) sessionFor(ctx context.Context) (_ *session, done func(), _ *engine.Verdict) {
	if userToken(ctx) == "" {
		return s.sharedSession(ctx)
	}
	if standsAlone(s.dialect.Load().protocol) {
		// A refusal does not count, since the user's token may be good where the worker's is not.
		if shared, done, refusal := s.sharedSession(ctx); refusal == nil {
			if standsAlone(shared.InitializeResult().ProtocolVersion) {
				return shared, done, nil
			}
			done()
		}
	}
	return s.userSession(ctx, *s.dialect.Load())
}

func standsAlone(protocol string) bool { return protocol > olderProtocol }

func (s *server) sharedSession(ctx context.Context) (_ *session, done func(), _ *engine.Verdict) {
	select {
	case shared := <-s.sessions:
		return shared.session, shared.session.release, shared.refusal
	case <-ctx.Done():
		return nil, nil, unreachable("it was not ready in time")
	}
}

func (s *server) userSession(ctx context.Context, d dialect) (_ *session, done func(), _ *engine.Verdict) {
	opening, cancel := context.WithTimeout(ctx, startFor)
	defer cancel()
	opened, err := s.open(opening, d, userToken(ctx))
	refused, _ := errors.AsType[*refusedRequest](err)
	if refused != nil && refused.unauthorized() {
		return nil, nil, s.unauthorized(ctx, refused.response, "")
	}
	if err != nil {
		verdict := unreachable(s.explain(err))
		if refused != nil {
			verdict.RetryAfter = refused.retryAfter
		}
		return nil, nil, verdict
	}
	return opened, func() {
		if ctx.Err() != nil {
			time.AfterFunc(exitGrace, opened.closeWhenIdle) // the call's cancellation is on its way
		} else {
			opened.closeWhenIdle()
		}
	}, nil
}

package mcptool

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/failurecodes"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/workers/internal/engine"
)

const (
	// listEvery finds the changes that a server does not announce, and a server that hangs while idle.
	listEvery          = 30 * time.Second
	probeFor           = 2 * time.Second
	minPause, maxPause = 250 * time.Millisecond, 10 * time.Second
	maxLoggedBytes     = 2 << 10
)

// Adapt gets each list of a server's tools. It returns those to serve, as they are to be registered, by the server's names.
type Adapt func([]contracts.Tool) map[string]Tool

// Tool is a definition, and what the file says of its errors.
type Tool struct {
	contracts.Tool
	FailureCodes failurecodes.List

	// checksResult is set if it has an output schema.
	checksResult bool
}

// server keeps a session open. One goroutine owns that, and hands it to calls only while it seems healthy.
type server struct {
	config   Config
	adapt    Adapt
	secrets  serverSecrets
	sessions chan sessionOrRefusal
	// dialect is that of its latest session.
	dialect atomic.Pointer[dialect]

	update func([]engine.Tool, error)
	listed [sha256.Size]byte
	pause  time.Duration
}

// sessionOrRefusal is a session, or else the reason why there is none.
type sessionOrRefusal struct {
	session *session
	refusal *engine.Verdict
}

// Source serves the tools of the server that a resolved configuration names.
func (c Config) Source(adapt Adapt) engine.Source {
	return func(ctx context.Context, update func([]engine.Tool, error)) {
		s := c.newServer(adapt)
		s.update = update
		s.run(ctx)
	}
}

func (c Config) newServer(adapt Adapt) *server {
	return &server{config: c, adapt: adapt, secrets: c.secrets(), sessions: make(chan sessionOrRefusal)}
}

func (s *server) run(ctx context.Context) {
	var closing sync.WaitGroup
	defer closing.Wait()
	for ctx.Err() == nil {
		session, err := s.connect(ctx)
		if err == nil {
			err = s.serveSession(ctx, session)
			if session.calls.Load() == 0 {
				session.closeWhenIdle() // before its successor starts, which may need its locks or ports
			} else {
				closing.Go(session.closeWhenIdle)
			}
		}
		if ctx.Err() == nil {
			s.update(nil, fmt.Errorf("MCP server %s: %s", s.config, s.explain(err)))
			s.backOff(ctx, err)
		}
	}
}

// serveSession hands the session to calls until it is of no more use, and says why.
func (s *server) serveSession(ctx context.Context, session *session) error {
	poll := time.NewTicker(listEvery)
	defer poll.Stop()
	err := s.refresh(ctx, session)
	for err == nil {
		select {
		case s.sessions <- sessionOrRefusal{session: session}:
			session.calls.Add(1)
			s.pause = 0
		case <-session.needsProbe:
			if err = errors.New("it may still run a call that was given up, and ask for that"); !s.needsReplacing(session) {
				err = session.probe(ctx)
			}
		case <-session.stale:
			err = s.refresh(ctx, session)
		case <-poll.C:
			if err = s.refresh(ctx, session); session.calls.Load() > 0 {
				err = nil // it may do one thing at a time, and a call that times out has it probed
			}
		case <-session.ended:
			err = errors.New("the connection ended")
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// backOff turns calls away for a time that grows with each start that serves none.
func (s *server) backOff(ctx context.Context, cause error) {
	pause := s.pause
	if s.pause = min(max(2*pause, minPause), maxPause); pause == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, pause)
	defer cancel()
	refusal := unreachable(s.explain(cause))
	refusal.RetryAfter = pause
	for ctx.Err() == nil {
		select {
		case s.sessions <- sessionOrRefusal{refusal: refusal}:
		case <-ctx.Done():
		}
	}
}

// probe asks for the list, since the newest protocol has no ping.
func (s *session) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeFor)
	defer cancel()
	if _, err := s.page(ctx, &mcp.ListToolsParams{}); err != nil {
		return fmt.Errorf("it no longer answers: %w", err)
	}
	return nil
}

func (s *server) print(line string) {
	if strings.TrimSpace(line) != "" {
		slog.Info("an MCP server printed", "server", s.config.String(), "line", text.Clip(s.secrets.Hide(line), maxLoggedBytes))
	}
}

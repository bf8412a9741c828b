package mcptool

import (
	"context"
	"errors"
	"net/url"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// session is one run of a server's process, or one session with a remote server.
type session struct {
	*mcp.ClientSession
	// abort ends the transport, whatever the SDK is waiting for.
	abort func()
	sse   bool
	// progress has a func(progress) for each call's token.
	progress sync.Map
	open     openCalls

	// stale asks for the list to be read again, and needsProbe for a sign of life.
	stale, needsProbe chan struct{}
	ended             chan struct{}
	// calls counts those in hand; idle is notified as each ends.
	calls atomic.Int64
	idle  chan struct{}
}

// open makes one handshake, with a user's token or else as the worker.
func (s *server) open(ctx context.Context, d dialect, userToken string) (_ *session, err error) {
	opened := &session{stale: make(chan struct{}, 1), needsProbe: make(chan struct{}, 1), idle: make(chan struct{}, 1), ended: make(chan struct{})}
	var transport mcp.Transport
	var remote *httpTransport
	if s.config.URL != "" {
		remote = s.newHTTPTransport(d, userToken, opened.hear)
		transport, opened.abort, opened.sse = remote.transport(), remote.end, d.sse
		defer context.AfterFunc(ctx, remote.end)()
	} else {
		process := &stdio{program: s.config.Program, print: s.print, hear: opened.hear}
		transport, opened.abort = process, func() { _ = process.Close() }
	}
	build, _ := debug.ReadBuildInfo()
	client := mcp.NewClient(&mcp.Implementation{Name: "callyard", Version: build.Main.Version}, &mcp.ClientOptions{
		Capabilities:           s.config.capabilities(),
		MultiRoundTrip:         &mcp.MultiRoundTripOptions{Disabled: true}, // it would wait for the user within the attempt
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { notify(opened.stale) },
	})
	client.AddSendingMiddleware(sendOnce)
	client.AddReceivingMiddleware(s.answerQuestions(opened))
	if opened.ClientSession, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: d.protocol}); err != nil {
		opened.abort()
		if remote != nil && remote.refusal.Load() != nil {
			err = &refusedRequest{*remote.refusal.Load(), err}
		}
		return nil, err
	}
	go func() {
		_ = opened.Wait()
		close(opened.ended)
	}()
	return opened, nil
}

func (s *session) hear(request *jsonrpc.Request, on *exchange) {
	switch request.Method {
	case "notifications/progress":
		s.progressed(request.Params)
	case elicitMethod:
		s.open.hear(request, on)
	}
}

func (s *session) release() {
	s.calls.Add(-1)
	notify(s.idle)
}

// closeWhenIdle lets the calls in hand end first: a server that seems to hang may be busy with one of them.
func (s *session) closeWhenIdle() {
	for s.calls.Load() > 0 {
		<-s.idle
	}
	defer time.AfterFunc(exitGrace, s.abort).Stop()
	_ = s.Close()
	s.abort()
}

func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// explain returns an error's text without secrets.
func (s *server) explain(err error) string {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return s.secrets.Hide(err.Error())
}

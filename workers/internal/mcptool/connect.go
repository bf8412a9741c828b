package mcptool

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"
)

const (
	// startFor leaves a launcher the time to download its server.
	startFor = time.Minute
	// trySSEFor bounds the wait on a stream that may not be of the older transport at all.
	trySSEFor = 10 * time.Second
	// olderProtocol is the last that opens with initialize.
	olderProtocol = "2025-11-25"
)

// dialect is how a server is spoken to. The zero value tries the newest protocol first.
type dialect struct {
	protocol string
	sse      bool
}

// refusedRequest is the error of a handshake or a list, with the HTTP response that has led to it.
type refusedRequest struct {
	response
	cause error
}

func (r *refusedRequest) Error() string { return r.cause.Error() }

func (r *refusedRequest) Unwrap() error { return r.cause }

// connect opens the worker's own session. Only handshakes are tried twice, so no tool runs.
func (s *server) connect(ctx context.Context) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, startFor)
	defer cancel()
	overSSE := dialect{protocol: olderProtocol, sse: true}
	if s.config.Transport == sseTransport {
		return s.openOwn(ctx, overSSE)
	}
	opened, err := s.openNewest(ctx)
	if err != nil && ctx.Err() == nil && !errors.Is(err, errUnauthorized) {
		// Some older servers die of the newer handshake.
		opened, err = s.openOwn(ctx, dialect{protocol: olderProtocol})
	}
	refused, _ := errors.AsType[*refusedRequest](err)
	if refused != nil && s.config.Transport == "" &&
		slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, refused.status) {
		ctx, cancel := context.WithTimeout(ctx, trySSEFor)
		defer cancel()
		if opened, sseErr := s.openOwn(ctx, overSSE); sseErr == nil || errors.Is(sseErr, errUnauthorized) {
			return opened, sseErr
		}
	}
	return opened, err
}

// openNewest gives a second try to a server that has missed the newer handshake only because it was still starting.
// That matters to one that asks, whose questions outlive a restart only in the newest revision.
func (s *server) openNewest(ctx context.Context) (*session, error) {
	began := time.Now()
	opened, err := s.openOwn(ctx, dialect{})
	took := time.Since(began)
	if !s.config.invitesQuestions() || took < discoverFor || took > startFor/3 || errors.Is(err, errUnauthorized) {
		return opened, err
	}
	// One that has read the newer handshake late may refuse the older one, so an error gets the second try too.
	if err == nil {
		if standsAlone(opened.InitializeResult().ProtocolVersion) {
			return opened, nil
		}
		opened.closeWhenIdle()
	}
	return s.openOwn(context.WithValue(ctx, slowStartKey{}, took), dialect{})
}

func (s *server) openOwn(ctx context.Context, d dialect) (*session, error) {
	opened, err := s.open(ctx, d, "")
	if err != nil {
		return nil, s.orUnauthorized(err)
	}
	d.protocol = opened.InitializeResult().ProtocolVersion
	s.dialect.Store(&d)
	return opened, nil
}

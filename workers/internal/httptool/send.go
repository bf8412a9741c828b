package httptool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/retryafter"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/workers/internal/engine"
)

const maxRedirects = 5

var (
	pooled = newClient(true)
	// When a reused connection breaks, Go sends a request with an Idempotency-Key
	// again by itself. It never does on a fresh one.
	fresh = newClient(false)
)

func newClient(keepAlive bool) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableKeepAlives = !keepAlive
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		first := earlier[0].URL
		resendsWrite := !keepAlive && next.Method != http.MethodGet
		if len(earlier) > maxRedirects || next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || resendsWrite {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// Send makes the request on behalf of the call in its context.
func Send(request *http.Request, effect contracts.Effect) (json.RawMessage, error) {
	ctx := request.Context()
	request.Header.Set("Idempotency-Key", engine.CallOf(ctx).ID)
	if parent := tracing.Parent(ctx); parent != "" {
		request.Header.Set(tracing.Header, parent)
	}
	client := pooled
	if effect == contracts.Write || effect == "" {
		client = fresh
	}
	var connected atomic.Bool
	watch := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	response, err := client.Do(request.WithContext(httptrace.WithClientTrace(ctx, watch)))
	if err != nil {
		return nil, broken(ctx, err, connected.Load())
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, contracts.MaxResultBytes+1))
	if err != nil {
		return nil, broken(ctx, err, true)
	}
	return outcome(response, body, effect)
}

func broken(ctx context.Context, err error, connected bool) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the URL may hold a secret
	}
	if !connected {
		return &engine.Verdict{Outcome: contracts.NoEffect, Message: "The service could not be reached: " + err.Error()}
	}
	if ctx.Err() != nil {
		return err
	}
	return &engine.Verdict{Outcome: contracts.Unknown, Message: "The connection broke after the request was sent: " + err.Error()}
}

func outcome(response *http.Response, body []byte, effect contracts.Effect) (json.RawMessage, error) {
	status := response.StatusCode
	if status/100 == 2 && len(body) > contracts.MaxResultBytes {
		return nil, &engine.Verdict{Outcome: contracts.Succeeded, DroppedBytes: len(body)}
	}
	if status/100 == 2 {
		return jsonx.FromOutput(body), nil
	}
	verdict := &engine.Verdict{
		Outcome: contracts.Unknown, RetryAfter: retryafter.Of(response.Header),
		Message: strings.TrimSpace(fmt.Sprintf("HTTP %d %s\n%s", status, http.StatusText(status), body)),
	}
	// After a redirect, the status says nothing about what the first request did.
	redirected := response.Request.Response != nil && effect != contracts.Read
	if status/100 == 4 && !redirected && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout {
		verdict.Outcome = contracts.Failed
	}
	return nil, verdict
}

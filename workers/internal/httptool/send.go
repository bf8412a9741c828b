package httptool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/failurecodes"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/secrets"
)

// maxErrorBytes is well past what a message keeps, so that no secret is cut before it is hidden.
const maxErrorBytes = 256 << 10

// Builder makes the request for a call. Its error tells the model what is wrong with the arguments.
type Builder func(ctx context.Context, arguments json.RawMessage) (*http.Request, error)

// Policy says what a tool makes of its responses.
type Policy struct {
	Effect       contracts.Effect
	FailureCodes failurecodes.List
	Pick         Pick
}

// Handler returns the function that serves a tool with the requests that build makes.
func (c *Client) Handler(build Builder, policy Policy) engine.Handler {
	policy.Effect = cmp.Or(policy.Effect, contracts.Write)
	return func(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
		request, err := build(ctx, arguments)
		if err == nil {
			err = c.addFixedParts(request)
		}
		if err != nil {
			return nil, &engine.Verdict{Outcome: contracts.Failed, Code: contracts.InvalidArguments, Message: err.Error(), OnlyThisAttempt: true}
		}
		maps.Copy(request.Header, CallHeader(ctx))
		c.addUserToken(request)
		body, hidden, err := c.exchange(request, policy)
		if verdict, ok := errors.AsType[*engine.Verdict](err); ok {
			verdict.Message = hidden.Hide(verdict.Message)
			// A callback's expressions may read what pick leaves out.
			if verdict.Outcome == contracts.Accepted && engine.CallOf(ctx).Callback == "" {
				body = policy.Pick.from(body)
			}
			verdict.Response = hidden.Value(string(body))
		}
		if err != nil {
			return nil, err
		}
		return hidden.Value(string(policy.Pick.from(body))), nil
	}
}

// exchange returns the body of a success or of a 202, and the secrets that it or the error may hold.
func (c *Client) exchange(request *http.Request, policy Policy) (body []byte, hidden secrets.Set, err error) {
	granted, hidden, err := c.addToken(request)
	if err != nil {
		return nil, hidden, err
	}
	response, err := send(request, policy.Effect)
	if err != nil {
		return nil, hidden, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		body, err = resultOf(request.Context(), response.Response, policy.Effect, hidden)
		if tooLarge, _ := errors.AsType[*engine.Verdict](err); response.StatusCode != http.StatusAccepted {
			return body, hidden, err
		} else if tooLarge != nil && tooLarge.DroppedBytes > 0 {
			tooLarge.Outcome = contracts.Accepted
		}
		return body, hidden, cmp.Or(err, error(engine.Accept(nil)))
	}
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)); err != nil {
		return nil, hidden, transportFailure(request.Context(), err, true)
	}
	verdict := policy.refusal(response, readable(body, response.Header))
	if c.tokenHeader != "" && response.StatusCode == http.StatusUnauthorized && policy.isAboutTheRequest(response) {
		return nil, hidden, engine.TokenRefused(verdict.Message)
	}
	if c.tokens != nil && response.StatusCode == http.StatusUnauthorized {
		c.tokens.refused.Store(&granted.token)
		if granted.reused && verdict.Outcome == contracts.Failed {
			verdict.Outcome = contracts.NoEffect // the next attempt has a new token
		}
	}
	return nil, hidden, verdict
}

// addToken adds an OAuth2 token if the client uses one, and returns all the request's secrets.
func (c *Client) addToken(request *http.Request) (granted grant, hidden secrets.Set, err error) {
	hidden = c.secrets
	if c.tokens == nil {
		return granted, hidden, nil
	}
	if granted, err = c.tokens.get(request.Context()); err != nil {
		return granted, hidden, err
	}
	request.Header.Set("Authorization", "Bearer "+granted.token)
	hidden.Add(granted.token)
	hidden.Add(granted.previous)
	return granted, hidden, nil
}

// answer is a response, and the number of requests that it took.
type answer struct {
	*http.Response
	requests int64
}

func send(request *http.Request, effect contracts.Effect) (answer, error) {
	ctx := request.Context()
	client := http.Client{Transport: Transport(effect == contracts.Write), CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if !follows(effect, next, earlier) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	var requests atomic.Int64
	watch := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { requests.Add(1) }}
	response, err := client.Do(request.WithContext(httptrace.WithClientTrace(ctx, watch))) //nolint:bodyclose // the caller does
	if err != nil {
		return answer{}, transportFailure(ctx, err, requests.Load() > 0)
	}
	return answer{response, requests.Load()}, nil
}

func transportFailure(ctx context.Context, err error, connected bool) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the URL may hold a secret
	}
	if !connected {
		return &engine.Verdict{Outcome: contracts.NoEffect, Message: "The service could not be reached: " + err.Error()}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &engine.Verdict{Outcome: contracts.Unknown, Message: "The connection broke after the request was sent: " + err.Error()}
}

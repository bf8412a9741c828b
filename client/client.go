// Package client is the Go client of Callyard's HTTP API.
//
// A refusal comes back as an [*api.Problem], which errors.Is matches by its code.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// Client talks to one orchestrator, or to the load balancer of several. It is safe for concurrent use.
type Client struct {
	// Server is a URL such as http://127.0.0.1:8080.
	Server string
	// Key is the API key, if the server needs one.
	Key string
	// HTTP is http.DefaultClient unless it is set. A time-out on it also cuts waits and streams short.
	HTTP *http.Client

	tenant *string
}

// ForTenant returns a client that acts for one tenant: its tasks and files are that tenant's, and it reaches no other's.
// The key must have that tenant, or none. The server refuses an empty name.
func (c *Client) ForTenant(name string) *Client {
	confined := *c
	confined.tenant = &name
	return &confined
}

// Option changes one request.
type Option func(*http.Request)

// Wait holds the answer back until the task's status is not running, or the time is up.
func Wait(d time.Duration) Option { return query("wait", d.String()) }

// IdempotencyKey makes a request safe to repeat: the repeat joins the first one's task.
func IdempotencyKey(key string) Option { return header("Idempotency-Key", key) }

func query(name, value string) Option {
	return func(r *http.Request) {
		if values := r.URL.Query(); value != "" {
			values.Set(name, value)
			r.URL.RawQuery = values.Encode()
		}
	}
}

func header(name, value string) Option {
	return func(r *http.Request) { r.Header.Set(name, value) }
}

// route joins a path from steps that may hold anything.
func route(steps ...string) string {
	path := "/v1"
	for _, step := range steps {
		path += "/" + strings.ReplaceAll(url.PathEscape(step), ".", "%2E")
	}
	return path
}

func (c *Client) send(ctx context.Context, method, path string, body any, options []Option) (*http.Response, error) {
	content, isRaw := body.(rawBody)
	if body != nil && !isRaw {
		var err error
		if content, err = jsonx.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.Server, "/")+path, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	if c.tenant != nil {
		request.Header.Set("Callyard-Tenant", *c.tenant)
	}
	for _, option := range options {
		option(request)
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	return nil, problemOf(response)
}

// problemOf also covers an answer from a proxy in between.
func problemOf(response *http.Response) *api.Problem {
	var problem api.Problem
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&problem) == nil && problem.Code != "" {
		return &problem
	}
	return &api.Problem{
		Status: response.StatusCode, Title: http.StatusText(response.StatusCode), Code: contracts.Unavailable,
		Detail: fmt.Sprintf("%s answered %s, and not as Callyard does", response.Request.URL.Host, response.Status),
	}
}

func do[T any](ctx context.Context, c *Client, method, path string, body any, options ...Option) (out T, err error) {
	response, err := c.send(ctx, method, path, body, options)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&out); err != nil {
		return out, fmt.Errorf("reading the answer to %s %s: %w", method, path, err)
	}
	return out, nil
}

// pages yields every item of a list, fetching pages as they are needed. It ends after an error.
func pages[T any](ctx context.Context, c *Client, path string, options ...Option) iter.Seq2[T, error] {
	return eachOf(func(cursor string) (api.List[T], error) {
		return do[api.List[T]](ctx, c, http.MethodGet, path, nil, append([]Option{query("cursor", cursor)}, options...)...)
	})
}

// eachOf is pages for any way of fetching one.
func eachOf[T any](fetch func(cursor string) (api.List[T], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor, more := "", true; more; more = cursor != "" {
			page, err := fetch(cursor)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			cursor = page.Next
		}
	}
}

package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"net/http"
	"strconv"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

const reconnectAfter = time.Second

// ChatView keeps, of a task's events, only what an end user may see.
func ChatView() Option { return query("view", "chat") }

// Events yields the events that a task has so far.
func (c *Client) Events(ctx context.Context, task string, options ...Option) iter.Seq2[api.Event, error] {
	return pages[api.Event](ctx, c, route("tasks", task, "events"), options...)
}

// Follow yields a task's events from the one after the given seq, and then new
// ones as they happen. It resumes a broken stream without missing any, and goes
// on until the loop is left, ctx ends or the server refuses.
func (c *Client) Follow(ctx context.Context, task string, after int64, options ...Option) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		for connected := false; ; {
			resume := []Option{header("Accept", "text/event-stream"), header("Last-Event-ID", strconv.FormatInt(after, 10))}
			response, err := c.send(ctx, http.MethodGet, route("tasks", task, "events"), nil, append(resume, options...))
			if err == nil {
				connected = true
				if !readStream(response, &after, yield) {
					return
				}
			} else if problem, refused := errors.AsType[*api.Problem](err); !connected || refused && problem.Code != contracts.Unavailable {
				yield(api.Event{}, err)
				return
			}
			select {
			case <-time.After(reconnectAfter):
			case <-ctx.Done():
				yield(api.Event{}, ctx.Err())
				return
			}
		}
	}
}

// readStream reports whether the reader wants more when the stream ends.
func readStream(response *http.Response, after *int64, yield func(api.Event, error) bool) bool {
	defer response.Body.Close()
	for lines := bufio.NewReader(response.Body); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return true
		}
		data, isData := bytes.CutPrefix(line, []byte("data:"))
		if !isData {
			continue
		}
		var event api.Event
		err = json.Unmarshal(data, &event)
		if *after = max(*after, event.Seq); !yield(event, err) || err != nil {
			return false
		}
	}
}

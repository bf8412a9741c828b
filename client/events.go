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
// on until the loop is left, ctx ends or the server refuses. Text that is being
// generated comes as [api.TextDelta], each part once.
func (c *Client) Follow(ctx context.Context, task string, after int64, options ...Option) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		at := position{after: after}
		for connected := false; ; {
			resume := []Option{header("Accept", "text/event-stream"), header("Last-Event-ID", strconv.FormatInt(at.after, 10))}
			response, err := c.send(ctx, http.MethodGet, route("tasks", task, "events"), nil, append(resume, options...))
			if err == nil {
				connected = true
				if !at.readStream(response, yield) {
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

// position is how far a follower has come: in the events, and in the text of a model request.
type position struct {
	after, request int64
	heard          int
}

// advance reports whether the event is news. It cuts from a delta what an earlier connection has brought.
func (at *position) advance(event api.Event) bool {
	at.after = max(at.after, event.Seq)
	delta, ok := event.Data.(*api.TextDelta)
	if !ok {
		return true
	}
	if delta.Request != at.request {
		at.request, at.heard = delta.Request, 0
	}
	known := min(max(at.heard-delta.Offset, 0), len(delta.Text))
	delta.Offset, delta.Text = delta.Offset+known, delta.Text[known:]
	at.heard += len(delta.Text)
	return delta.Text != ""
}

// readStream reports whether the reader wants more when the stream ends.
func (at *position) readStream(response *http.Response, yield func(api.Event, error) bool) bool {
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
		if at.advance(event) && !yield(event, err) || err != nil {
			return false
		}
	}
}

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/outside"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// troubleReply is a reply that has broken other programs, and what should follow it.
type troubleReply struct {
	ID, Body string
	Status   int
	Headers  map[string]string
	Echo     map[string]json.RawMessage
	Expect   struct {
		Calls []struct {
			Name      string
			Arguments json.RawMessage
		}
		Feedback, Fail string
		Retry          bool
	}
}

func TestRepliesThatBrokeOtherPrograms(t *testing.T) {
	lines, err := os.ReadFile(outside.Path(t, "model-replies.jsonl"))
	require.NoError(t, err)
	var next atomic.Pointer[troubleReply]
	w := start(t, oneAgent, func(scripted.Request) scripted.Reply {
		reply := next.Swap(nil)
		if reply == nil {
			return scripted.Reply{Text: "Done."}
		}
		return scripted.Reply{Raw: func(out http.ResponseWriter) {
			for name, value := range reply.Headers {
				out.Header().Set(name, value)
			}
			out.WriteHeader(reply.Status)
			_, _ = io.WriteString(out, reply.Body)
		}}
	})
	w.worker("get_time, effect: read",
		"get_weather, effect: read, parameters: {type: object, required: [city], properties: {city: {type: string}}}",
		"get_order, effect: read, parameters: {type: object, required: [order_id], properties: {order_id: {type: integer}}}")

	for line := range bytes.Lines(lines) {
		var c troubleReply
		require.NoError(t, json.Unmarshal(line, &c))
		next.Store(&c)
		before := len(w.asked())
		if c.Expect.Fail != "" {
			assert.ErrorContains(t, w.reaches(w.submit("Go."), api.Failed).Error, strings.Fields(c.Expect.Fail)[0], c.ID)
			assert.Len(t, w.asked(), before+1, c.ID)
			continue
		}
		task := w.submit("Go.")
		assert.Equal(t, "Done.", w.output(task), c.ID)
		asked := w.asked()[before:]
		require.Len(t, asked, 2, c.ID)
		assert.Equal(t, c.Expect.Retry, bytes.Equal(asked[0].Body, asked[1].Body), c.ID)
		assert.Len(t, events[*api.AttemptStarted](w, task), len(c.Expect.Calls), c.ID)
		for i, want := range c.Expect.Calls {
			got := events[*api.CallProposed](w, task)[i]
			assert.Equal(t, want.Name+string(jsonx.Canonical(want.Arguments)), got.Tool+string(got.Arguments), c.ID)
		}
		for path, want := range c.Echo {
			assert.JSONEq(t, string(want), string(dig(asked[1].Body, "messages.2."+path)), c.ID)
		}
	}
}

func dig(value json.RawMessage, path string) json.RawMessage {
	for step := range strings.SplitSeq(path, ".") {
		var items []json.RawMessage
		var members map[string]json.RawMessage
		if index, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &items) == nil && index < len(items) {
			value = items[index]
		} else {
			_ = json.Unmarshal(value, &members)
			value = members[step]
		}
	}
	return value
}

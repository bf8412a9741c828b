package console

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/task"
)

const (
	// recheckEvery is how long a stream can outlive its session.
	recheckEvery = time.Second
	slowReader   = 30 * time.Second
)

// live says when a task's page has changed, and passes on the model's text as it is generated.
func (c *console) live(v *visit) error {
	after, _ := strconv.ParseInt(v.query("after"), 10, 64)
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(v.w)
	checked := time.Now()
	// However the stream ends, the script opens it again.
	_ = c.Tasks.Follow(v.Context(), task.EventQuery{Task: v.PathValue("id"), After: after}, func(events []api.Event) error {
		var frames strings.Builder
		if time.Since(checked) > recheckEvery {
			if _, err := c.identify(v.Request); err != nil {
				return err
			}
			checked = time.Now()
			frames.WriteString(": still here\n\n")
		}
		for _, event := range events {
			if delta, ok := event.Data.(*api.TextDelta); ok {
				fmt.Fprintf(&frames, "event: text\ndata: %s\n\n", jsonx.Must(api.TextDelta{Request: delta.Request, Offset: delta.Offset, Text: text.Block(delta.Text)}))
			} else {
				fmt.Fprintf(&frames, "event: changed\ndata: %d\n\n", event.Seq)
			}
		}
		_ = control.SetWriteDeadline(time.Now().Add(slowReader))
		if _, err := v.w.Write([]byte(frames.String())); err != nil {
			return err
		}
		return control.Flush()
	})
	return nil
}

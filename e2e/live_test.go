package e2e

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

var live = flag.Bool("live", false, "run the shop against the real model that the OPENAI_* variables name")

// TestLive asks little of a model, so that a failure points at the connection and not at what the model can do.
func TestLive(t *testing.T) {
	if !*live {
		t.Skip("it needs a real model: make test-live")
	}
	require.NotEmpty(t, cmp.Or(os.Getenv("OPENAI_BASE_URL"), os.Getenv("OPENAI_API_KEY")), "set OPENAI_BASE_URL or OPENAI_API_KEY")
	w := newSerialWorld(t, 30*time.Minute, "", nil)
	for _, name := range []string{"OPENAI_PROVIDER", "OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL"} {
		w.env = append(w.env, name+"="+os.Getenv(name))
	}
	w.file, _ = filepath.Abs("../examples/shop/callyard.yaml")
	w.boot()
	w.serving(9, w.spawn("shop", "--nats", w.NATS))

	for _, c := range []struct{ input, force, tool string }{
		{input: "How long does delivery to the postcode 10115 take?", tool: "delivery_time"},
		{input: "Is the Trail Runner in stock in size 42?", force: "check_stock", tool: "check_stock"},
		{input: "Refund 20 EUR on order 4711, the laces were missing.", tool: "refund"},
	} {
		message := api.NewMessage{Input: c.input}
		if c.force != "" {
			message.ToolChoice = api.ToolChoices{{Mode: api.ToolsRequired, Tool: c.force}, {Mode: api.ToolsNone}}
		}
		task := w.must(w.Submit(w.ctx, api.NewTask{Agent: "support", NewMessage: message}))
		for approved := false; !task.Status.Ended(); task = w.must(w.Task(w.ctx, task.ID, client.Wait(time.Minute))) {
			if task.Status == api.Waiting && !approved {
				w.decide(w.request(task.ID).ID, approve)
				approved = true
			} else if task.Status == api.Waiting {
				w.decide(w.request(task.ID).ID, api.Decision{Decision: api.Reject, Comment: "One change is enough. Answer the customer."})
			}
		}
		t.Log(w.cli("show", task.ID))
		assert.Equal(t, api.Completed, task.Status, c.input)
		outcomes := map[string]contracts.Outcome{}
		for _, ran := range task.Calls {
			outcomes[ran.Tool] = ran.Outcome
		}
		assert.Equal(t, contracts.Succeeded, outcomes[c.tool], c.input)
	}
}

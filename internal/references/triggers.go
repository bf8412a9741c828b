package references

import (
	"cmp"
	"encoding/json"
	"fmt"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
)

// Trigger is what a trigger names. It has no secret.
type Trigger struct {
	Agent, Call string
	Args        json.RawMessage
	Finishes    struct{ Tool string }
}

func (c *checker) trigger(name string, t Trigger) {
	at, owner := configfile.Path{"triggers", name}, fmt.Sprintf("trigger %q", name)
	if t.Agent != "" {
		c.agentName(at.To("agent"), owner+" asks", t.Agent)
	}
	if tool := t.Finishes.Tool; tool != "" {
		c.toolName(Mismatch{Rule: UnmatchedPattern, At: at.To("finishes", "tool")}, owner+" finishes", tool, nil)
		if c.Tools[tool] != nil && c.Callback != nil && cmp.Or(c.Callback(tool), &contracts.Callback{}).Key == "" {
			c.report(Mismatch{Rule: "no_callback_key", At: at.To("finishes", "tool"), Early: true, Mend: "Give the tool a callback with a key, in its worker."},
				"%s finishes calls to %q, which have no key to be found by", owner, tool)
		}
	}
	if t.Call == "" {
		return
	}
	c.toolName(Mismatch{Rule: UnmatchedPattern, At: at.To("call")}, owner+" calls", t.Call, nil)
	if compiled := c.callable[t.Call]; compiled != nil {
		c.arguments(at, owner, Template{Tool: t.Call, Schema: compiled(), Args: t.Args, IfMissing: "add it to args"})
	}
}

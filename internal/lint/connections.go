package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/glob"
)

// checkConnection finds a tool that would never get a token. If no file has connections, the orchestrator's may not be among them.
func (c Catalog) checkConnection(t Tool) []Finding {
	const rule = "unknown_connection"
	switch patterns, known := c.connections[t.Connection]; {
	case t.Connection == "" || len(c.connections) == 0:
	case !known:
		mend := fmt.Sprintf("Add it to the orchestrator's file, or name one of these: %s.", strings.Join(slices.Sorted(maps.Keys(c.connections)), ", "))
		return []Finding{t.finding(rule, mend, "names the connection %q, which is not defined", t.Connection)}
	case !glob.Any(patterns, t.Name):
		return []Finding{t.finding(rule, "Add the tool to that connection's tools.", "names the connection %q, which gives it no token", t.Connection)}
	}
	return nil
}

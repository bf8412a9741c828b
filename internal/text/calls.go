package text

import "strings"

// Calls names those that a pause holds, as in "calls to refund by support". An empty part narrows nothing.
func Calls(tools, agents []string, tenant string) string {
	calls := "calls"
	if len(tools) > 0 {
		calls += " to " + strings.Join(tools, ", ")
	}
	if len(agents) > 0 {
		calls += " by " + strings.Join(agents, ", ")
	}
	if tenant != "" {
		calls += " of the tenant " + tenant
	}
	return Line(calls)
}

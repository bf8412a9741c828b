package call

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
)

const (
	summaryValueBytes = 200
	summaryBytes      = 1000
)

// Summarize says in one line what a request's call would do: by the tool's template, or else by its arguments.
func (c Call) Summarize(request api.Request) string {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(request.Arguments, &values) // admitted arguments are an object
	summary := schema.Placeholder.ReplaceAllStringFunc(c.Summary, func(placeholder string) string {
		name := strings.Trim(placeholder, "{}")
		value, given := values[name]
		if !given {
			value = judgedWith(request, name)
		}
		if value == nil {
			return "(none)"
		}
		return text.Clip(api.Text(value), summaryValueBytes)
	})
	if summary == "" {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(values)) {
			pairs = append(pairs, name+": "+text.Clip(string(values[name]), summaryValueBytes))
		}
		summary = c.Tool + "(" + strings.Join(pairs, ", ") + ")"
	}
	return text.Clip(text.Line(summary), summaryBytes)
}

// judgedWith returns what a path such as facts.order.total or totals.refunded names, or nil.
func judgedWith(request api.Request, path string) json.RawMessage {
	known := jsonx.Members(jsonx.Must(map[string]any{"facts": request.Facts, "totals": request.Totals}))
	if member := policy.Member(known, path); member != nil && strings.Contains(path, ".") {
		return jsonx.Must(member)
	}
	return nil
}

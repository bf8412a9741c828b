package references

import (
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
)

// CheckPolls finds the tools whose accepted calls could not be polled. It needs [Known.Callback] and [Known.Effect].
func (k Known) CheckPolls() []Mismatch {
	c := &checker{Known: k, callable: k.Tools, toolNames: slices.Sorted(maps.Keys(k.Tools)), reported: map[string]bool{}}
	for _, name := range c.toolNames {
		callback := k.Callback(name)
		if callback == nil || callback.Poll == nil {
			continue
		}
		at, polled := configfile.Path{"tools", name, "callback", "poll", "call"}, callback.Poll.Call
		if k.Tools[polled] == nil {
			c.toolName(Mismatch{Rule: UnknownCall, At: at}, "tool "+name+" polls", polled, nil)
		} else if effect := k.Effect(polled); effect != contracts.Read && !unexpanded(string(effect)) {
			c.report(Mismatch{Rule: "look_up_not_read", At: at, Mend: "Every such poll is refused. If it changes nothing, give it effect: read."},
				"tool %s polls %q, whose effect is %s and not read", name, polled, effect)
		}
	}
	return c.found
}

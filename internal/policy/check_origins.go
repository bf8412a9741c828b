package policy

import (
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/origin"
)

// origins notes what would make a safeguard pass in silence, since an argument that is not there is absent and no fault.
func (c checker) origins(at configfile.Path, rule Rule) {
	for i, path := range rule.Grounded {
		if slices.Contains(strings.Split(path, "."), "") || strings.ContainsAny(path, "[]{}*,") {
			c.source.Faultf(at.To("grounded", i), "%q is no argument; write one such as order_id, or lines.sku for the sku of each line", path)
		}
	}
	at, reads := at.To("when"), originReads(rule.When)
	for _, read := range reads {
		path := OriginPath(read)
		for _, name := range read.Equals {
			if !slices.Contains(origin.Names, name) && name != origin.Absent {
				c.source.Faultf(at, "an origin is never %q; it is %s or %s", name, strings.Join(origin.Names, ", "), origin.Absent)
			}
		}
		isBelow := func(other expr.Read) bool {
			return len(other.Path) > len(read.Path) && slices.Equal(other.Path[:len(read.Path)], read.Path)
		}
		if len(read.Path) == 1 && read.Equals != nil {
			c.source.Faultf(at, "origin has one for each argument; name the argument, as in origin.to")
		} else if member := slices.IndexFunc(reads, isBelow); path != "" && !read.Tested && member >= 0 {
			c.source.Faultf(at, "reads both origin.%s and a member of it; write origin[%q] for the member", path, OriginPath(reads[member]))
		}
	}
}

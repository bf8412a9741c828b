package references

import (
	"fmt"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/policy"
)

// origins reports the paths that name no argument. Such a one is always absent, so its rule would stop nothing.
func (c *checker) origins(at configfile.Path, rule Rule, reads []expr.Read, among selection) {
	for i, path := range rule.Grounded {
		c.argument(argument{at.To("grounded", i), fmt.Sprintf("a policy wants %q grounded", path), atPath(path)}, among)
	}
	for _, read := range reads {
		if path := policy.OriginPath(read); read.Path[0] == "origin" && path != "" {
			c.argument(argument{at.To("when"), fmt.Sprintf("a policy reads the origin of %q", path), atPath(path)}, among)
		}
	}
}

package policy

import (
	"fmt"
	"slices"
)

// Locks returns, sorted, the values that the call must hold.
func (p Policy) Locks(call Subject) (values []string, _ error) {
	for _, rule := range p.rules {
		if rule.lock == nil || !rule.names(call.Tool, call.Agent) {
			continue
		}
		value, err := rule.lock.Key(call.variables())
		if err != nil {
			return nil, fmt.Errorf("its lock cannot be named: %w", err)
		}
		values = append(values, value)
	}
	slices.Sort(values)
	return slices.Compact(values), nil
}

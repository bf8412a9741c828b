package policy

import (
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
)

// maxKeyBytes bounds the value of a lock, and the key of a total.
const maxKeyBytes = 1024

// Locks returns, sorted, the values that the call must hold.
func (p Policy) Locks(call Subject) (values []string, _ error) {
	for _, rule := range p.rules {
		if rule.lock == nil || !rule.names(call.Tool, call.Agent) {
			continue
		}
		value, err := keyOf(rule.lock, call)
		if err != nil {
			return nil, fmt.Errorf("its lock cannot be named: %w", err)
		}
		values = append(values, value)
	}
	slices.Sort(values)
	return slices.Compact(values), nil
}

// keyOf gives a value as text, so that 4711, 4711.0 and "4711" are one key.
func keyOf(e *expr.Expr, call Subject) (string, error) {
	value, err := e.Value(call.variables())
	if err != nil {
		return "", err
	}
	key := api.Text(jsonx.Canonical(value))
	if string(value) == "null" {
		return "", fmt.Errorf("%s is null", e.Source)
	} else if len(key) > maxKeyBytes {
		return "", fmt.Errorf("%s gives %d bytes, and the limit is %d", e.Source, len(key), maxKeyBytes)
	}
	return key, nil
}

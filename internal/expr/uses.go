package expr

import (
	"encoding/json"
	"fmt"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

const maxKeyBytes = 1024

// Key gives the value as text, so that 4711, 4711.0 and "4711" are one key.
func (e *Expr) Key(variables Variables) (string, error) {
	value, err := e.Value(variables)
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

// Arguments is [Scope.Template] for those of a call, which may be left out.
func (s Scope) Arguments(source json.RawMessage) (Template, error) {
	if source == nil || string(source) == "null" {
		source = []byte("{}")
	}
	return s.Template(source)
}

// Outcomes are the conditions that say how a call has ended. Failed may be nil.
type Outcomes struct{ Succeeded, Failed *Expr }

// Of is [contracts.Unknown] while neither holds.
func (o Outcomes) Of(variables Variables) (contracts.Outcome, error) {
	if holds, err := o.Succeeded.Holds(variables); err != nil {
		return contracts.Unknown, err
	} else if holds {
		return contracts.Succeeded, nil
	}
	if o.Failed == nil {
		return contracts.Unknown, nil
	}
	if holds, err := o.Failed.Holds(variables); !holds {
		return contracts.Unknown, err
	}
	return contracts.Failed, nil
}

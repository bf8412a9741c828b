package policy

import (
	"encoding/json"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/expr"
)

const defaultAfter = time.Minute

// Verifier looks up what became of a call.
type Verifier struct {
	verify   Verify
	args     expr.Template
	outcomes expr.Outcomes
}

// Verifier returns that of the first rule for the tool that has one, or nil.
func (p Policy) Verifier(tool, agent string) *Verifier {
	for _, rule := range p.rules {
		if rule.verifier != nil && rule.names(tool, agent) {
			return rule.verifier
		}
	}
	return nil
}

// After is how long a call's effect may take to show.
func (v *Verifier) After() time.Duration {
	if v.verify.After == 0 && v.outcomes.Failed != nil {
		return defaultAfter
	}
	return time.Duration(v.verify.After)
}

// LookUp returns the call to make.
func (v *Verifier) LookUp(call Subject) (LookUp, error) {
	arguments, err := v.args.Fill(call.variables())
	return LookUp{v.verify.Call, arguments}, err
}

// Outcome reads the look-up's result: the call has succeeded, has failed, or is still unknown.
func (v *Verifier) Outcome(call Subject, result json.RawMessage) (contracts.Outcome, error) {
	variables := call.variables()
	variables["result"] = result
	return v.outcomes.Of(variables)
}

package call

import (
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
)

// What policy makes a call for.
const (
	ForFact   = "facts."
	ForVerify = "verify"
)

// Fact is a look-up that a call is judged with.
type Fact struct {
	policy.LookUp
	// Call makes the look-up. Result is nil until that has ended.
	Call   string    `json:"call"`
	Result api.Value `json:"result,omitempty"`
}

// FactResults returns the results of the call's facts, by name.
func (c Call) FactResults() (results map[string]api.Value) {
	if len(c.Facts) > 0 {
		results = map[string]api.Value{}
	}
	for name, fact := range c.Facts {
		results[name] = fact.Result
	}
	return results
}

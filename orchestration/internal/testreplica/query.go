package testreplica

import "callyard.dev/callyard/orchestration/internal/query"

// Query is for a test that sets a bound which the ways in keep fixed.
func (r *Replica) Query() *query.Service { return r.services.Query }

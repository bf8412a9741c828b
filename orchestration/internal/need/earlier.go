package need

import "callyard.dev/callyard/orchestration/internal/state"

// Successes asks for the task's calls to a tool that have succeeded. It leaves out those that policy has made.
type Successes struct {
	answeredBy[[]state.Success]
	Tool string
}

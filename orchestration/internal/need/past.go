package need

import "callyard.dev/callyard/orchestration/internal/state"

// Past asks for the task's. Only a call whose rules ask where its arguments came from needs it.
type Past struct{ answeredBy[state.Past] }

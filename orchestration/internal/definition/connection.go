package definition

import (
	"time"

	"callyard.dev/callyard/internal/policy"
)

// Connection is what the rules know of one in the orchestrator's file.
type Connection struct {
	// Tools are the only ones that get its tokens.
	Tools policy.Patterns
	// Expires bounds a call's wait for the user.
	Expires time.Duration
	// HasLink is false if only a backend can store its tokens.
	HasLink bool
}

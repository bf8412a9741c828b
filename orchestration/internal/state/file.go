package state

import (
	"fmt"

	"callyard.dev/callyard/contracts"
)

// File is a file, with whose it is and where its bytes are. It has no digest until it is whole.
type File struct {
	contracts.File
	// Owner has uploaded it, or has submitted the task in which a tool made it.
	Owner string
	// Tenant is the only one whose tasks may have it.
	Tenant string
	// Attempt is set for a worker's upload that no result has yet. See [AttemptOf].
	Attempt string
	// Received counts the bytes that have come in parts.
	Received int64
	// Bucket is a URL, or empty for the database.
	Bucket string
}

// AttemptOf names the attempt of a claim.
func AttemptOf(claim contracts.Claim) string { return fmt.Sprintf("%s/%d", claim.Call, claim.Attempt) }

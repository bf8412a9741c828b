package api

import "time"

// Lock is a value that one call has, and for which others may wait.
type Lock struct {
	Value   string      `json:"value"`
	Tenant  string      `json:"tenant,omitempty" doc:"Each tenant has its own locks."`
	Holder  LockPlace   `json:"holder"`
	Waiting int         `json:"waiting" doc:"How many calls wait for it."`
	Next    []LockPlace `json:"next" doc:"The first ten of those, in their order."`
}

// LockPlace is a call that has a lock, or waits for it.
type LockPlace struct {
	Task  string    `json:"task"`
	Call  string    `json:"call"`
	Tool  string    `json:"tool"`
	Since time.Time `json:"since,omitzero" doc:"When a call that waits began to."`
}

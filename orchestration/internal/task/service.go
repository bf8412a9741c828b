// Package task holds the commands: what a caller, a worker or a sweep can ask of a task.
// Each checks its request, and gives the task one input.
package task

import (
	"sync"

	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/connection"
	"callyard.dev/callyard/orchestration/internal/fairness"
	"callyard.dev/callyard/orchestration/internal/filestore"
	"callyard.dev/callyard/orchestration/internal/query"
	"callyard.dev/callyard/orchestration/internal/record"
)

// Service runs the commands.
type Service struct {
	committer    *commit.Committer
	record       *record.Store
	query        *query.Service
	files        *filestore.Store
	gate         *fairness.Gate
	signaller    access.Principal
	connections  *connection.Service
	sandboxTools []string
	// errorsNoted has, by trigger, when this replica last stored an error that a stranger can cause.
	errorsNoted   sync.Map
	registrations registrations
}

// Config is what the commands take from the orchestrator's file.
type Config struct {
	// Gate holds new work to the file's limits.
	Gate *fairness.Gate
	// Signaller is who a decision counts for that is sent straight to Temporal.
	Signaller access.Principal
	// Connections has the users' tokens.
	Connections *connection.Service
	// SandboxTools are the patterns of the tools that keep a copy of their data for each sandbox.
	SandboxTools []string
}

// New returns a service.
func New(committer *commit.Committer, queries *query.Service, files *filestore.Store, config Config) *Service {
	return &Service{
		committer: committer, record: committer.Record, query: queries, files: files,
		gate: config.Gate, signaller: config.Signaller, connections: config.Connections, sandboxTools: config.SandboxTools,
	}
}

// Caller is who starts something.
type Caller struct {
	access.Principal
	// IdempotencyKey, if set, makes a repeat of the request join the task of the first.
	IdempotencyKey string
	// IsModel says that a model writes the caller's arguments, which are then read as those of an agent's model are.
	IsModel bool
}

// For returns the caller as they act for the tenant that a request names, if it names one.
func (c Caller) For(tenant string) (_ Caller, err error) {
	c.Principal, err = c.ActingFor(tenant)
	return c, err
}

package httpkit

import (
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/connection"
	"callyard.dev/callyard/orchestration/internal/evalruns"
	"callyard.dev/callyard/orchestration/internal/keys"
	"callyard.dev/callyard/orchestration/internal/link"
	"callyard.dev/callyard/orchestration/internal/query"
	"callyard.dev/callyard/orchestration/internal/rejoin"
	"callyard.dev/callyard/orchestration/internal/task"
)

// Services are all that a way in works with. None of them gives it the record.
type Services struct {
	Auth        *access.Authenticator
	Keys        keys.Service
	Tasks       *task.Service
	Query       *query.Service
	Rejoin      *rejoin.Service
	Definitions config.Applier
	Connections *connection.Service
	EvalRuns    evalruns.Service
	Links       link.Base
}

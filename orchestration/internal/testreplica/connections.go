package testreplica

import (
	"crypto/rand"
	"database/sql"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/delivery"
)

// Worker stands in for that of a tool which may name a connection. It need not set the claim of its report.
type Worker func(contracts.Started) contracts.Finish

// Serve registers a tool, and has its attempts run by a worker that comes back when it is told "later".
func (r *Replica) Serve(tool contracts.Tool, worker Worker) {
	r.workers.Store(tool.Name, worker)
	r.RegisterTool(tool)
}

func (r *Replica) runOn(worker Worker, offer delivery.Offer) {
	tasks, claim := r.services.Tasks, contracts.Claim{Call: offer.Call, Attempt: offer.Attempt, Token: rand.Text()}
	started, err := contracts.Started{Action: contracts.Later}, error(nil)
	for err == nil && started.Action == contracts.Later {
		select {
		case <-time.After(started.Delay.Duration()):
			started, err = tasks.Start(r.Ctx, offer.Tool, contracts.Start{Claim: claim, Worker: workerName, Version: 1, Sandboxes: true})
		case <-r.Ctx.Done():
			return
		}
	}
	if started.Action == contracts.Run {
		finish := worker(started)
		finish.Claim = claim
		_, err = tasks.Finish(r.Ctx, offer.Tool, finish)
	} else {
		assert.Empty(r.T, started.AccessToken)
	}
	if r.Ctx.Err() == nil {
		assert.NoError(r.T, err)
	}
}

// RestartWithKeys is [Replica.Restart] with other connection_keys.
func (r *Replica) RestartWithKeys(keys ...string) *Replica {
	r.T.Helper()
	r.file.ConnectionKeys = keys
	return r.Restart()
}

// Reseal does now what the relay does each second after a change of connection_keys.
func (r *Replica) Reseal() error { return r.services.Connections.Reseal(r.Ctx) }

// Tamper changes the record behind the replica's back.
func (r *Replica) Tamper(statement string) {
	r.T.Helper()
	database, err := sql.Open("sqlite", strings.TrimPrefix(r.database, "sqlite:")+"?_pragma=busy_timeout(60000)")
	require.NoError(r.T, err)
	defer database.Close()
	_, err = database.ExecContext(r.Ctx, statement)
	require.NoError(r.T, err)
}

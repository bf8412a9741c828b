package task_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestARepeatedRegistrationAsksNothingOfTheRecord(t *testing.T) {
	r := testreplica.Start(t, "", scripted.AsTold)
	workOf := func(description string) int64 {
		r.Sweep() // which also reads the definitions in force
		before := r.Record.Work().Statements
		r.RegisterTool(contracts.Tool{Name: "pay", Description: description})
		return r.Record.Work().Statements - before
	}
	assert.Positive(t, workOf("first"))
	assert.Zero(t, workOf("first"))
	assert.Positive(t, workOf("second"))
	assert.Positive(t, workOf("first"), "it was not the version in force")

	r.AddTool("mail", contracts.Write)
	r.Sweep()
	r.StopWorker("mail", contracts.Write)
	r.AddTool("mail", contracts.Write)
	workers, err := r.Record.CountWorkers(r.Ctx, "mail")
	require.NoError(t, err)
	assert.Equal(t, 1, workers, "a worker that has left is stored again")
}

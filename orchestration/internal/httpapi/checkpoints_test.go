package httpapi_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestAPlantedRowBringsAboutNoErasure(t *testing.T) {
	r := testreplica.Start(t, oneAgent, scripted.AsTold)
	of := func(user string) string {
		task := testreplica.NewTask("hello")
		task.User = user
		return r.Await(r.Must(r.Submit(r.Ctx, task)).ID, api.Completed).ID
	}
	victim, first, second, third := of("victim"), of("first"), of("second"), of("third")
	r.Edit("INSERT INTO undo_tasks (id, task) VALUES ($1, $2)", victim, first)
	r.Edit("UPDATE tasks SET doc = replace(doc, id, $1) WHERE id = $2", victim, second)
	r.Edit("UPDATE tasks SET doc = (SELECT doc FROM tasks WHERE id = $1) WHERE id = $2", victim, third)
	for _, user := range []string{"first", "second"} {
		_, err := r.EraseUser(r.Ctx, user)
		assert.ErrorIs(t, err, contracts.Conflict, user)
	}
	_, err := r.Erase(r.Ctx, third)
	require.Error(t, err)
	assert.NotZero(t, testreplica.All(r, r.Verify(r.Ctx, third))[0].AlteredAt)
	assert.Equal(t, "victim", r.Must(r.Task(r.Ctx, victim)).User)
}

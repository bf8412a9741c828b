package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
)

func TestADumpOfTheDatabaseIsEnoughToGoOn(t *testing.T) {
	lost := newCluster(newWorld(t, allowedButRefund, obedient), 1)
	lost.replica("orchestrator", lost.API)
	lost.worker("mail").Stop()
	arrived, _ := lost.hold("slow")
	lost.worker("refund", "slow, timeout: 1h")
	finished, waiting, queued, running := lost.submit("hi"), lost.submit("refund {}"), lost.submit("mail {}"), lost.submit("slow {}")
	receive(lost.world, arrived)
	for _, task := range []string{finished, waiting, queued, running} {
		lost.parked(task)
	}
	lost.eventually(func() bool { return lost.unsent("") == 0 })
	dump := filepath.Join(t.TempDir(), "callyard.dump")
	lost.postgres.Run("pg_dump", "--format", "custom", "--file", dump)

	c := newCluster(newLoneWorld(t, patience, allowedButRefund, obedient), 1)
	c.postgres.Run("pg_restore", "--no-owner", dump)
	c.replica("orchestrator", c.API)
	c.worker("refund", "mail", "slow, timeout: 1h")
	c.decide(c.request(waiting).ID, approve)
	c.send(finished, "again")
	for _, task := range []string{finished, waiting, queued} {
		c.output(task)
	}
	assert.Equal(t, api.KindOutcome, c.request(running).Kind)
	assert.Empty(t, c.hitsOf("slow"), "a write that had started does not start again")
}

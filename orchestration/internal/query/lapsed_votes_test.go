package query

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
)

func TestAVoteThatIsCarriedOverLapsesWithItsLastRequest(t *testing.T) {
	vote := api.Vote{By: "ada", Decision: api.Approve}
	first := api.Request{ID: "1", Votes: []api.Vote{vote}}
	carried, dropped := api.Request{ID: "2", Replaces: "1", Votes: first.Votes}, api.Request{ID: "3", Replaces: "2"}
	assert.False(t, hasLapsed(vote, first, []api.Request{carried}))
	assert.True(t, hasLapsed(vote, first, []api.Request{carried, dropped}))
}

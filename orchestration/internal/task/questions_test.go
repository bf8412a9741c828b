package task_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestAToolsQuestionsAreOnTheRecordUntilTheyAreErased(t *testing.T) {
	r, _ := startWithFiles(t)
	r.AddTool("book", contracts.Write)
	r.HandleWith("book", func(a *testreplica.Attempt) []string {
		finish := contracts.Finish{Claim: a.Claim, Outcome: contracts.Unknown, State: "PRIVATE-state", Questions: []contracts.Question{
			{Message: "PRIVATE-message", Form: []byte(`{"type":"object","properties":{"PRIVATE-field":{"type":"string"}}}`)},
			{Message: "Sign.", URL: "javascript:sign()"},
		}}
		_, err := a.Tasks.Finish(r.Ctx, "book", finish)
		assert.ErrorContains(t, err, "its URL must start with http")
		finish.Questions[1].URL = "https://sign.example/PRIVATE-link"
		_, err = a.Tasks.Finish(r.Ctx, "book", finish)
		assert.NoError(t, err)
		return nil
	})
	task := r.Ask("book {}")
	_, err := r.Decide(r.Ctx, r.OpenRequest(task).ID, api.Decision{Answer: "PRIVATE-answer"})
	require.NoError(t, err)

	_, events := r.Do("GET /v1/tasks/"+task+"/events", "")
	for _, part := range []string{"message", "field", "answer", "link"} {
		assert.Contains(t, events, "PRIVATE-"+part)
	}
	assert.NotContains(t, events, "PRIVATE-state")

	r.Must(r.Erase(r.Ctx, task))
	_, events = r.Do("GET /v1/tasks/"+task+"/events", "")
	_, requests := r.Do("GET /v1/requests?status=all&task="+task, "")
	assert.Contains(t, requests, `"answered"`)
	assert.NotContains(t, events+requests, "PRIVATE")
	calls, err := r.Record.CallsOf(r.Ctx, task)
	require.NoError(t, err)
	assert.Empty(t, calls)
}

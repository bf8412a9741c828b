package engine

import (
	"context"
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
)

// runAsking starts a call of a tool that asks.
func runAsking(t *testing.T, started contracts.Started, handler Handler) *fakeOrchestrator {
	o := newFakeOrchestrator(t)
	w := o.newWorker(NewTool(contracts.Tool{Name: "book"}, handler).Asking())
	w.renewEvery = soon
	o.serve(w)
	o.offer("book", "call_1")
	start := o.nextStart()
	require.True(t, start.body.Asks)
	start.answer(started)
	return o
}

func (o *fakeOrchestrator) nextQuestion() request[contracts.Renew] {
	for {
		renewal := next[contracts.Renew](o, contracts.VerbRenew)
		if renewal.body.Question != nil {
			return renewal
		}
		renewal.answer(contracts.Renewed{})
	}
}

func TestAQuestionGoesWithRenewalsUntilItHasItsAnswer(t *testing.T) {
	started := granted()
	started.AskFor, started.AccessToken = contracts.ToMillis(never), "the-users-own-token"
	impatient := make(chan context.CancelFunc, 1)
	o := runAsking(t, started, func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		first := Ask(ctx, contracts.Question{Message: "Use the-users-own-token?"})
		waiting, giveUp := context.WithCancel(ctx)
		defer giveUp()
		impatient <- giveUp
		return jsonx.Must([]contracts.Answer{first, Ask(waiting, contracts.Question{Message: "Sure?"})}), nil
	})

	o.nextQuestion().answer(contracts.Renewed{})
	again := o.nextQuestion()
	assert.Equal(t, 1, again.body.Question.Number)
	assert.NotContains(t, again.body.Question.Message, started.AccessToken)
	again.answer(contracts.Renewed{Answer: &contracts.Answer{Action: contracts.AnswerDecline}})

	second := o.nextQuestion()
	assert.Equal(t, contracts.Question{Message: "Sure?", Number: 2}, *second.body.Question)
	receive(t, impatient)()
	finish := o.nextFinish()
	assert.JSONEq(t, `[{"action":"decline"},{"action":"cancel"}]`, string(finish.body.Result))
	second.answer(contracts.Renewed{})
	assert.True(t, o.nextQuestion().body.Question.Withdrawn)
	finish.answer(contracts.Confirmed{})
}

func TestAnOrchestratorThatKnowsNoQuestionsIsAskedNone(t *testing.T) {
	o := runAsking(t, granted(), func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		return jsonx.Must(Ask(ctx, contracts.Question{Message: "Sure?"})), nil
	})
	assert.JSONEq(t, `{"action":"cancel"}`, string(o.confirmFinish().Result))
}

func TestAnAttemptGoesOnFromAnswersAndEndsWithQuestions(t *testing.T) {
	started := granted()
	started.AskFor, started.State, started.Answers = 1, "one", []contracts.Answer{{Action: contracts.AnswerAccept}}
	finish := runAsking(t, started, func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		state, answers := Resumed(ctx)
		return nil, &Questions{State: state + " " + string(answers[0].Action), Questions: []contracts.Question{{Message: "Sure?"}}}
	}).confirmFinish()
	assert.Equal(t, contracts.Unknown, finish.Outcome)
	assert.Equal(t, "one accept", finish.State)
	assert.Equal(t, []contracts.Question{{Message: "Sure?"}}, finish.Questions)
}

func TestTheTimeOutStandsStillForAQuestionButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := WithQuestions(t.Context(), contracts.Started{AskFor: contracts.ToMillis(10 * time.Minute)})
		tool := NewTool(contracts.Tool{Name: "book"}, func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
			time.Sleep(10 * time.Second)
			assert.Equal(t, contracts.AnswerCancel, Ask(ctx, contracts.Question{Message: "Sure?"}).Action)
			<-ctx.Done()
			return nil, ctx.Err()
		})
		began := time.Now()
		finish := tool.Asking().Attempt(ctx, Call{}, nil, 30*time.Second)
		assert.Equal(t, contracts.Timeout, finish.Error.Code)
		assert.Equal(t, 10*time.Minute+30*time.Second, time.Since(began))
	})
}

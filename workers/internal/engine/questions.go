package engine

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
)

// Asking returns the tool as one whose handler may ask the user, with [Ask] or by returning [Questions].
func (t Tool) Asking() Tool {
	t.asks = true
	return t
}

// Questions is an error with which a handler ends its attempt until the user has answered. Return it only if [MayAsk].
type Questions struct {
	Questions []contracts.Question
	// State comes back from [Resumed].
	State string
}

func (*Questions) Error() string { return "The tool has a question for the user." }

// finish has the outcome with which an orchestrator that knows no questions does no harm.
func (q *Questions) finish(ctx context.Context) contracts.Finish {
	finish := unknown(contracts.ToolError, q.Error())
	for _, question := range q.Questions {
		finish.Questions = append(finish.Questions, hideInQuestion(ctx, question))
	}
	finish.State = Hide(ctx, q.State)
	return finish
}

func hideInQuestion(ctx context.Context, q contracts.Question) (hidden contracts.Question) {
	if json.Unmarshal(hideInResult(ctx, jsonx.Must(q)), &hidden) != nil {
		return contracts.Question{}
	}
	return hidden
}

// dialogue is an attempt's side of its questions.
type dialogue struct {
	started contracts.Started
	// turn is held while a question is open, and news brings the renewal forward that carries it.
	turn, news chan struct{}

	mu sync.Mutex
	// latest goes with each renewal until it has its answer.
	latest   *contracts.Question
	answered chan contracts.Answer
	asked    int
}

type dialogueKey struct{}

// WithQuestions returns the context of an attempt that may ask, and has the answers, as its start says.
func WithQuestions(ctx context.Context, started contracts.Started) context.Context {
	return context.WithValue(ctx, dialogueKey{}, &dialogue{started: started, turn: make(chan struct{}, 1), news: make(chan struct{}, 1)})
}

func dialogueOf(ctx context.Context) *dialogue {
	d, _ := ctx.Value(dialogueKey{}).(*dialogue)
	return d
}

// MayAsk is false if no question of this attempt would reach anybody.
func MayAsk(ctx context.Context) bool {
	d := dialogueOf(ctx)
	return d != nil && d.started.AskFor > 0 && limitOf(ctx) != nil
}

// Resumed returns the state of the [Questions] that this attempt goes on from, and an answer for each. Else it has no answers.
func Resumed(ctx context.Context) (state string, answers []contracts.Answer) {
	if d := dialogueOf(ctx); d != nil {
		return d.started.State, d.started.Answers
	}
	return "", nil
}

// Ask waits for the user's answer, while the attempt's time-out stands still. The end of ctx withdraws the question.
func Ask(ctx context.Context, q contracts.Question) contracts.Answer {
	cancelled := contracts.Answer{Action: contracts.AnswerCancel}
	if !MayAsk(ctx) {
		return cancelled
	}
	d := dialogueOf(ctx)
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return cancelled
	}
	defer limitOf(ctx).pause()()
	select {
	case answer := <-d.open(hideInQuestion(ctx, q)):
		return answer
	case <-time.After(d.started.AskFor.Duration() + d.started.Lease.Duration()): // the orchestrator says so sooner, unless it is down
	case <-ctx.Done():
	}
	d.withdraw()
	return cancelled
}

func (d *dialogue) open(q contracts.Question) <-chan contracts.Answer {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.asked++
	q.Number = d.asked
	d.latest, d.answered = &q, make(chan contracts.Answer, 1)
	d.hurry()
	return d.answered
}

func (d *dialogue) withdraw() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.latest != nil {
		d.latest = new(*d.latest)
		d.latest.Withdrawn = true
	}
}

// unanswered returns the question for the next renewal, if there is one.
func (d *dialogue) unanswered() *contracts.Question {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.latest
}

// hear takes what has come of a renewal. A refusal is final, so it cancels the question.
func (d *dialogue) hear(sent *contracts.Question, answer *contracts.Answer, refusal error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if refusal != nil {
		answer = &contracts.Answer{Action: contracts.AnswerCancel}
	}
	if sent != nil && answer != nil && d.latest != nil && d.latest.Number == sent.Number {
		d.latest = nil
		d.answered <- *answer
	} else if d.latest != nil {
		d.hurry()
	}
}

func (d *dialogue) hurry() {
	select {
	case d.news <- struct{}{}:
	default:
	}
}

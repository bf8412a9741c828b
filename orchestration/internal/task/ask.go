package task

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

const (
	maxCallsPerReply = 128
	firstModelRetry  = 500 * time.Millisecond
	lastModelRetry   = 30 * time.Second
)

// question is a recorded model request that has yet to be sent.
type question struct {
	task    record.Task
	request *api.ModelRequest
	model   model.Model
}

// prepare records the next model request. It returns none if the task has failed instead.
func (c *change) prepare() (*question, error) {
	agent, version, err := c.service.catalog.currentAgent(c.Context(), c.Reader, c.Task.Agent)
	if errors.Is(err, contracts.UnknownAgent) {
		c.fail(contracts.Errorf(contracts.UnknownAgent, "%v", err))
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if c.Task.Turn.Rounds >= agent.MaxRounds {
		c.fail(contracts.Errorf(contracts.MaxRounds,
			"the model gave no answer in %d rounds, which is the max_rounds of agent %q", agent.MaxRounds, c.Task.Agent))
		return nil, nil
	}
	endpoint, configured := c.service.Models[agent.Model]
	if !configured {
		// During a rolling deploy, the retry finds a replica that has it.
		return nil, contracts.Errorf(contracts.Unavailable, "this replica's file has no model %q", agent.Model)
	}
	tools, err := c.toolsOf(agent)
	request := &api.ModelRequest{
		Round: c.Task.Round + 1, Through: c.Task.LastEvent, Model: endpoint.Settings, AgentVersion: version, Tools: tools,
	}
	c.record(request)
	return &question{*c.Task, request, endpoint}, err
}

// toolsOf returns the version of each tool that is on offer to the agent.
func (c *change) toolsOf(agent Agent) (map[string]int, error) {
	registered, err := c.AllCurrent(c.Context(), record.KindTool)
	versions := map[string]int{}
	for _, ref := range registered {
		if agent.Tools.Match(ref.Name) {
			versions[ref.Name] = ref.Version
		}
	}
	if c.Task.HasExcerpt {
		versions[transcript.ReadResult] = 0
	}
	return versions, err
}

// ask sends the question. The reply is committed with its calls, so none is
// published before the reply is safe, and no recovery asks again.
func (s *Service) ask(ctx context.Context, q question, known *past, changed <-chan struct{}) error {
	prompt, offered, err := s.buildPrompt(ctx, q.task, q.request, known)
	if err != nil {
		return err
	}
	asking, stop := s.whileWanted(ctx, q, changed)
	reply, failure := send(asking, q, prompt)
	stop()
	if failure != nil && ctx.Err() != nil {
		return ctx.Err() // our own shutdown is not the model's fault
	}
	var proposals []proposal
	if failure == nil && len(reply.Calls) <= maxCallsPerReply {
		for i, written := range reply.Calls {
			reply.Calls[i].ID = record.NewID("call")
			proposed := propose(reply.Calls[i].ID, written.Tool, []byte(written.Arguments), offered)
			proposed.answers = q.task.Turn.Message
			proposals = append(proposals, proposed)
		}
	}
	_, err = s.update(ctx, q.task.ID, func(c *change) error {
		switch {
		case !q.wanted(*c.Task):
			return nil
		case failure != nil:
			c.noReply(q, failure)
			return nil
		}
		return c.takeReply(q, reply, proposals)
	})
	return err
}

// wanted is false once the task is cancelled, or another Advance has recorded this round's reply.
func (q question) wanted(task record.Task) bool {
	return task.Round+1 == q.request.Round && !task.Turn.Status.Ended()
}

// whileWanted returns a context that ends as soon as the reply is no longer wanted.
func (s *Service) whileWanted(ctx context.Context, q question, changed <-chan struct{}) (_ context.Context, stop func()) {
	asking, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for await(asking, changed, time.Now().Add(lookEvery)); asking.Err() == nil; await(asking, changed, time.Now().Add(lookEvery)) {
			if task, err := s.Record.Task(ctx, q.task.ID); err == nil && !q.wanted(task) {
				cancel()
			}
		}
	}()
	return asking, func() {
		cancel()
		<-done
	}
}

func send(ctx context.Context, q question, prompt model.Prompt) (*api.ModelReply, *model.Failure) {
	settings := q.request.Model
	ctx, span := tracing.Start(tracing.Resume(ctx, q.task.Turn.Trace), "chat "+settings.Model, trace.SpanKindClient,
		tracing.Operation.String("chat"), tracing.Task.String(q.task.ID), tracing.Agent.String(q.task.Agent),
		tracing.Provider.String(settings.Provider), tracing.Model.String(settings.Model))
	defer span.End()
	reply, failure := q.model.Ask(ctx, prompt)
	if failure != nil {
		tracing.Fail(span, failure.Code)
		return nil, failure
	}
	span.SetAttributes(tracing.InputTokens.Int64(reply.Usage.InputTokens), tracing.OutputTokens.Int64(reply.Usage.OutputTokens))
	return reply, nil
}

func (c *change) noReply(q question, failure *model.Failure) {
	turn := &c.Task.Turn
	turn.ModelErrors++
	event := &api.ModelError{Round: q.request.Round, Error: failure.Error}
	if !failure.Temporary || turn.ModelErrors >= q.model.Attempts {
		c.record(event)
		c.fail(&failure.Error)
		return
	}
	backoff := min(firstModelRetry<<min(turn.ModelErrors-1, 10), lastModelRetry)
	turn.RetryAt = c.Now.Add(max(backoff, failure.RetryAfter))
	event.RetryAt = turn.RetryAt
	c.record(event)
}

func (c *change) takeReply(q question, reply *api.ModelReply, proposals []proposal) error {
	task := c.Task
	task.Round = q.request.Round
	task.Usage.InputTokens += reply.Usage.InputTokens
	task.Usage.OutputTokens += reply.Usage.OutputTokens
	unread := task.Turn.Message > q.request.Through
	if !unread {
		task.Turn.Rounds++
	}
	task.Turn.ModelErrors = 0
	if len(reply.Calls) > maxCallsPerReply {
		cause := contracts.Errorf(contracts.TooManyCalls,
			"the model made %d calls in one reply, and the limit is %d; none was run", len(reply.Calls), maxCallsPerReply)
		c.record(&api.ModelError{Round: task.Round, Error: *cause})
		c.fail(cause)
		return nil
	}

	reply.Round, reply.Through = q.request.Round, q.request.Through
	c.record(reply)
	for _, proposed := range proposals {
		if err := c.admit(proposed); err != nil {
			return err
		}
	}
	if len(reply.Calls) == 0 {
		answer := jsonx.Must(reply.Text)
		c.record(&api.Answer{Output: answer})
		if !unread {
			c.complete(answer)
		}
	}
	return nil
}

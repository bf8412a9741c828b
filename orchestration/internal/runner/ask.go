package runner

import (
	"context"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/livetext"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/model/endpoint"
	"callyard.dev/callyard/orchestration/internal/notice"
	"callyard.dev/callyard/orchestration/internal/prompts"
	"callyard.dev/callyard/orchestration/internal/recheck"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/telemetry"
)

// askForUser is the task's own request, whose text goes out as it is generated.
func (r Runner) askForUser(ctx context.Context, request round.Request, builder *prompts.Builder, changed <-chan struct{}) (lifecycle.Input, error) {
	live := livetext.NewPublisher(request.Seq, func(delta api.TextDelta) { r.Committer.Notices.SendText(request.Task.ID, delta) })
	wanted, stop := r.whileWanted(ctx, request.Task, changed, live.Repeat)
	defer stop()
	return r.ask(ctx, wanted, request, builder, live)
}

// askForStep is the request of a playbook's step, whose text is not meant for the user.
func (r Runner) askForStep(ctx, wanted context.Context, request round.Request) error {
	input, err := r.ask(ctx, wanted, request, r.newBuilder(), nil)
	if err == nil {
		_, err = r.Committer.Apply(ctx, request.Task.ID, input)
	}
	return err
}

// ask sends a recorded request to its model for as long as it is wanted, and returns what came of it.
func (r Runner) ask(ctx, wanted context.Context, request round.Request, builder *prompts.Builder, live *livetext.Publisher) (lifecycle.Input, error) {
	prompt, err := builder.Build(ctx, request.Task, request.Under, request.Event)
	if err != nil {
		return nil, err
	}
	x := round.Exchange{Request: request, Prompt: prompt, BodySize: func() int { return endpoint.Size(prompt.Prompt) }}
	onText := func(string) {}
	if live != nil && !prompt.AsksForSummary() {
		onText = live.Add
	}
	reply, failure := r.send(wanted, x, prompt.Prompt, onText)
	if failure == nil {
		reply = recheck.Calls(prompt.Prompt, reply, func(again model.Prompt) (*api.ModelReply, *model.Failure) {
			return r.send(wanted, x, again, func(string) {})
		})
	}
	streamed := ""
	if live != nil {
		streamed = live.Sent()
	}
	x.Streamed = streamed != ""
	switch {
	case failure == nil && reply.Check != nil && wanted.Err() != nil:
		// A check that was broken off has left calls that the model may have taken back.
	case failure == nil && prompt.AsksForSummary():
		return lifecycle.Summarized{Exchange: x, Reply: reply}, nil
	case failure == nil:
		x.StreamedReasoning = !strings.HasPrefix(reply.Text, streamed)
		read := x.Read(reply, record.NewID)
		return lifecycle.Replied{Exchange: x, Reply: read}, r.search(ctx, request, read)
	case wanted.Err() == nil:
		return lifecycle.NoReply{Exchange: x, Failure: failure}, nil
	}
	return lifecycle.Interrupted{Exchange: x}, ctx.Err() // our own shutdown is not the model's fault
}

func (r Runner) send(ctx context.Context, x round.Exchange, prompt model.Prompt, onText func(string)) (*api.ModelReply, *model.Failure) {
	observer := telemetry.Models{Record: r.Committer.Record.Reader, Catalog: r.Committer.Catalog}
	return observer.Observe(ctx, x, func(ctx context.Context) (*api.ModelReply, *model.Failure) {
		return r.Endpoints[x.Event.Model.Name].Ask(ctx, prompt, onText)
	})
}

// whileWanted returns a context that ends as soon as the task no longer wants its open model request. It calls noticed at each notice.
func (r Runner) whileWanted(ctx context.Context, asked state.Task, changed <-chan struct{}, noticed func()) (_ context.Context, stop func()) {
	asking, cancel := context.WithCancel(ctx)
	deadline := asked.Spent.Deadline()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for asking.Err() == nil {
			if notice.Await(asking, changed, state.Earlier(deadline, time.Now().Add(notice.PollEvery))) {
				noticed()
			}
			if asking.Err() != nil {
				return
			}
			task, err := r.Committer.Record.Task(asking, asked.ID)
			if err == nil && task.OpenModelRequest != asked.OpenModelRequest || !deadline.IsZero() && time.Now().After(deadline) {
				cancel()
			} else if task.Workflow.Active && time.Until(task.Workflow.OverdueAt) < 3*notice.PollEvery {
				_, _ = r.Committer.Apply(asking, asked.ID, lifecycle.StillAsking{}) // at worst, the workflow gets a needless signal
			}
		}
	}()
	return asking, func() {
		cancel()
		<-done
	}
}

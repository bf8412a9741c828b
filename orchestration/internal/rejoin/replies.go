package rejoin

import (
	"context"
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/task"
)

// ReplyID names the reply to a [Chat] that is Named.
type ReplyID struct {
	Task  string
	After int64
}

// Reply is what a client was last sent for a place.
type Reply = record.Reply

func replyKey(caller task.Caller, after int64) string { return joinKey(caller, "reply", after) }

// ErrNoReply is the same for a reply that is another's, so that nothing is learnt of that.
var ErrNoReply = contracts.Errorf(contracts.NotFound, "there is no such response for this key and user; its task may have been erased or deleted")

// Named is a reply's place, and whose it is.
type Named struct {
	Place
	Agent string
	api.Origin
}

// FindReply returns the place of one of the caller's replies.
func (s *Service) FindReply(ctx context.Context, caller task.Caller, id ReplyID) (Named, error) {
	join, joined, err := s.placeOf(ctx, caller, id)
	if err != nil {
		return Named{}, err
	}
	return Named{Place{Join: join, AnswerForm: *join.Form}, joined.Agent, api.Origin{User: joined.User, Context: joined.Context}}, nil
}

func (s *Service) placeOf(ctx context.Context, caller task.Caller, id ReplyID) (record.Join, state.Task, error) {
	joins, err := s.record.JoinsIn(ctx, id.Task, replyKey(caller, id.After))
	if err != nil {
		return record.Join{}, state.Task{}, err
	} else if len(joins) == 0 {
		return record.Join{}, state.Task{}, ErrNoReply
	}
	joined, err := s.record.Task(ctx, id.Task)
	if errors.Is(err, contracts.NotFound) || joined.Erased {
		err = ErrNoReply
	}
	return joins[0], joined, err
}

// KeepReply notes what the client is about to be sent. A later message decides a request only if that has put it to the user.
func (s *Service) KeepReply(ctx context.Context, caller task.Caller, place Place, reply Reply) error {
	place.Reply = &reply
	return s.committer.Update(ctx, place.Task, func(tx *commit.Tx) error {
		tx.UpdateJoin(place.Join, replyKey(caller, place.After))
		return nil
	})
}

// threadOfReply has no task if the message branches off: from a reply that another has followed, or to another agent.
func (s *Service) threadOfReply(ctx context.Context, caller task.Caller, in Chat) (thread, error) {
	join, joined, err := s.previousPlace(ctx, caller, in)
	switch {
	case err != nil || joined.Agent != text.Line(in.Agent):
		return thread{}, err
	case !join.Latest:
		return s.threadOfLostReplies(ctx, caller, join, joined)
	}
	found := thread{Join: join, byID: true}
	if join.Reply != nil {
		found.request = join.Reply.Request
	}
	return found, nil
}

func (s *Service) previousPlace(ctx context.Context, caller task.Caller, in Chat) (record.Join, state.Task, error) {
	join, joined, err := s.placeOf(ctx, caller, *in.Previous)
	if err == nil && joined.User != in.User {
		err = ErrNoReply
	}
	return join, joined, err
}

// threadOfLostReplies goes on with a task that has acted, if every reply after the place has failed or broken off. The client
// has no later one to name, and a branch would not know of their writes. While the task is under way, the client may mean to branch.
func (s *Service) threadOfLostReplies(ctx context.Context, caller task.Caller, join record.Join, joined state.Task) (thread, error) {
	if !joined.Turn.Status.Ended() {
		return thread{}, nil
	}
	for !join.Latest {
		next, err := s.record.NextJoin(ctx, join)
		if err != nil {
			return thread{}, err
		}
		later, err := s.record.JoinsIn(ctx, join.Task, replyKey(caller, next))
		if err != nil || len(later) == 0 || later[0].Reply != nil {
			return thread{}, err
		}
		join = later[0]
	}
	if acted, err := mayHaveActed(ctx, s.record.Reader, join.Task); !acted {
		return thread{}, err
	}
	return thread{Join: join, byID: true}, nil
}

// branch is the conversation up to the end of a reply, as a client that kept it would send it.
type branch struct {
	task         state.Task
	history      []api.History
	instructions string
}

// maxBranchEvents bounds what one transaction writes. The newest are kept.
const maxBranchEvents = 1000

func (s *Service) branchAt(ctx context.Context, caller task.Caller, in Chat) (b branch, _ error) {
	join, joined, err := s.previousPlace(ctx, caller, in)
	if err != nil {
		return b, err
	}
	through, err := s.record.NextJoin(ctx, join)
	if err != nil {
		return b, err
	} else if through < 0 {
		through = joined.LastEvent
	}
	events, err := s.record.EventsOf(ctx, record.EventRange{Task: join.Task, Through: through},
		&api.History{}, &api.Message{}, &api.Answer{}, &api.RequestOpened{}, &api.DecisionMade{})
	b.task = joined
	for _, event := range events {
		b.add(event.Data)
	}
	b.history = b.history[max(0, len(b.history)-maxBranchEvents):]
	return b, err
}

func (b *branch) add(event api.EventData) {
	say := func(role api.Role, text string, files ...contracts.File) {
		var ids []string
		for _, file := range files {
			ids = append(ids, file.ID)
		}
		b.history = append(b.history, asHistory(role, text, ids)...)
	}
	switch data := event.(type) {
	case *api.History:
		if data.Role == api.RoleSystem {
			b.instructions = data.Text
		} else {
			b.history = append(b.history, *data)
		}
	case *api.Message:
		say(api.RoleUser, data.Text, data.Files...)
	case *api.Answer:
		say(api.RoleAssistant, api.Text(data.Output))
	case *api.RequestOpened:
		if state.IsForUser(data.Kind) {
			say(api.RoleAssistant, putToUser(api.Request{Kind: data.Kind, Summary: data.Summary, Choices: data.Choices, ToolQuestion: data.ToolQuestion}))
		}
	case *api.DecisionMade:
		switch {
		case data.Decision == api.Approve && data.Kind == api.KindConfirmation:
			say(api.RoleUser, "Yes.")
		case data.Decision == api.Reject && data.Kind == api.KindQuestion:
			say(api.RoleUser, "decline")
		case state.IsForUser(data.Kind):
			say(api.RoleUser, data.Answer+data.Comment)
		}
	}
}

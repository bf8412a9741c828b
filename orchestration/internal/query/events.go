package query

import (
	"context"
	"slices"
	"strconv"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/livetext"
	"callyard.dev/callyard/orchestration/internal/notice"
	"callyard.dev/callyard/orchestration/internal/record"
)

// EventFilter selects the events of a task that follow a seq.
type EventFilter struct {
	Task  string
	After int64
	// Chat keeps only what an end user may see.
	Chat bool
}

// Events returns one page of events. In the chat view a page may be short and still have a successor.
func (s *Service) Events(ctx context.Context, by EventFilter, limit int) (api.List[api.Event], error) {
	stored, err := s.readEvents(ctx, by, limit+1)
	list := api.List[api.Event]{}
	if len(stored) > limit {
		stored = stored[:limit]
		list.Next = strconv.FormatInt(stored[limit-1].Seq, 10)
	}
	list.Items = by.view(stored)
	return list, err
}

// readEvents lets a task's readers take turns. A thousand of them would otherwise take all connections and processors from the other tasks.
func (s *Service) readEvents(ctx context.Context, by EventFilter, limit int) ([]api.Event, error) {
	done, err := s.readers.await(ctx, by.Task)
	if err != nil {
		return nil, err
	}
	defer done()
	return s.record.Events(ctx, by.Task, by.After, limit)
}

// Opening returns the message or the call with which a task began, past any history that came along. It is nil if there is none.
func (s *Service) Opening(ctx context.Context, task api.Task) (api.EventData, error) {
	first, err := s.record.Events(ctx, task.ID, 0, 1)
	if len(first) > 0 && first[0].Type == new(api.History).EventType() {
		first, err = s.record.EventsOf(ctx, record.EventRange{Task: task.ID, Through: task.LastEvent}, &api.Message{})
	}
	if len(first) == 0 {
		return nil, err
	}
	return first[0].Data, nil
}

// Follow hands the task's events to deliver as they are committed, and text as it is generated,
// until ctx ends or deliver fails. It also calls deliver with none now and then, as a sign of life.
func (s *Service) Follow(ctx context.Context, by EventFilter, deliver func([]api.Event) error) error {
	const batch = 100
	changed, stopWatching := s.notices.Watch(by.Task)
	defer stopWatching()
	generated, stopWatchingText := s.notices.WatchText(by.Task)
	defer stopWatchingText()
	live, err := s.subscribe(ctx, by)
	if err != nil {
		return err
	}
	var deltas []api.TextDelta
	for readRecord := true; ; {
		for range len(generated) {
			deltas = append(deltas, <-generated)
		}
		var stored []api.Event
		if readRecord || slices.ContainsFunc(deltas, func(d api.TextDelta) bool { return d.Request > by.After }) {
			if stored, err = s.readEvents(ctx, by, batch); err != nil {
				return err
			}
		}
		if len(stored) > 0 {
			by.After = stored[len(stored)-1].Seq
		}
		if err := deliver(by.view(live.Merge(stored, deltas))); err != nil {
			return err
		}
		if readRecord = true; len(stored) == batch {
			continue
		}
		deltas = nil
		select {
		case delta := <-generated:
			deltas, readRecord = append(deltas, delta), false
		case <-changed:
		case <-time.After(notice.PollEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// subscribe asks for the text so far, if a reply is being generated.
func (s *Service) subscribe(ctx context.Context, by EventFilter) (*livetext.Subscriber, error) {
	live := &livetext.Subscriber{AskForRepeat: func() { s.notices.Notify(by.Task, true) }}
	task, err := s.record.Task(ctx, by.Task)
	if task.OpenModelRequest != 0 {
		// A later request is taken up when its event is delivered.
		if task.OpenModelRequest <= by.After {
			live.Request = task.OpenModelRequest
		}
		live.AskForRepeat()
	}
	return live, err
}

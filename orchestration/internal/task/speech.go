package task

import (
	"strings"
	"sync"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

const (
	maxDeltaBytes = 64 << 10
	// askAgainAfter bounds how often one follower makes the speaker repeat itself.
	askAgainAfter = time.Second
)

// speaker sends a reply's text to the task's followers on every replica. It waits for none of them.
type speaker struct {
	notices Notices
	task    string
	request int64
	// mute is for a playbook's step, whose text is not meant for the user.
	mute bool

	mu   sync.Mutex
	said strings.Builder
}

func (s *speaker) say(more string) {
	if s.mute {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.said.WriteString(more)
	s.sendFrom(s.said.Len() - len(more))
}

// repeat is for a follower that came late, or has missed something.
func (s *speaker) repeat() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sendFrom(0)
}

func (s *speaker) sendFrom(offset int) {
	for offset < s.said.Len() {
		part := text.Head(s.said.String()[offset:], maxDeltaBytes)
		s.notices.Say(s.task, api.TextDelta{Request: s.request, Offset: offset, Text: part})
		offset += len(part)
	}
}

// listener gives one follower the text of the open request in order, with no gap and nothing twice.
type listener struct {
	// askAgain makes the speaker repeat itself.
	askAgain func()
	askedAt  time.Time

	request int64
	heard   int
}

func (l *listener) hear(delta api.TextDelta) []api.Event {
	switch {
	case delta.Request != l.request || delta.Offset+len(delta.Text) <= l.heard:
		return nil
	case delta.Offset > l.heard:
		if time.Since(l.askedAt) > askAgainAfter {
			l.askedAt = time.Now()
			l.askAgain()
		}
		return nil
	}
	news := &api.TextDelta{Request: l.request, Offset: l.heard, Text: delta.Text[l.heard-delta.Offset:]}
	l.heard += len(news.Text)
	return []api.Event{{Type: news.EventType(), Time: time.Now().UTC(), Data: news}}
}

// weave returns the stored events with the deltas, each after its request. A
// reply that was heard in part is preceded by the rest, so its deltas add up to it.
func (l *listener) weave(stored []api.Event, deltas []api.TextDelta) (events []api.Event) {
	hearAll := func() {
		for _, delta := range deltas {
			events = append(events, l.hear(delta)...)
		}
	}
	hearAll()
	for _, event := range stored {
		if reply, ok := event.Data.(*api.ModelReply); ok && l.heard > 0 {
			events = append(events, l.hear(api.TextDelta{Request: l.request, Text: reply.Text})...)
		}
		events = append(events, event)
		switch event.Data.(type) {
		case *api.ModelRequest:
			l.request, l.heard = event.Seq, 0
			hearAll()
		case *api.ModelReply, *api.ModelError, *api.TextWithdrawn:
			l.request, l.heard = 0, 0
		}
	}
	return events
}

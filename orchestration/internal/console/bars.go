package console

import (
	"cmp"
	"time"
)

// thinnest is the width, in percent, below which a stretch could not be seen.
const thinnest = 1.5

// phase lasts until the next begins. Its kind is waiting, queued or running.
type phase struct {
	kind  string
	since time.Time
}

// stretch is a phase on a bar, in percent of its width.
type stretch struct {
	Kind     string
	X, Width float64
	Took     time.Duration
}

// axis is the time that a bar's width stands for.
type axis struct {
	from, now time.Time
	length    time.Duration
}

// draw lays calls and their steps out on one axis, so that what ran side by side looks so.
func draw(stories []*story, now time.Time) {
	if len(stories) == 0 {
		return
	}
	a := axis{from: stories[0].began, now: now, length: 1}
	for _, s := range stories {
		a.length = max(a.length, cmp.Or(s.ended, now).Sub(a.from))
	}
	for _, s := range stories {
		a.draw(s)
	}
}

func (a axis) share(d time.Duration) float64 {
	return (100 - thinnest) * float64(d) / float64(a.length)
}

// draw also makes a call wait for a person whenever one of its steps does.
func (a axis) draw(s *story) {
	end := cmp.Or(s.ended, a.now)
	s.Took = end.Sub(s.began)
	for i, p := range s.phases {
		until := end
		if i+1 < len(s.phases) {
			until = s.phases[i+1].since
		}
		if took := until.Sub(p.since); took > 0 {
			s.Bar = append(s.Bar, stretch{p.kind, a.share(p.since.Sub(a.from)), max(a.share(took), thinnest), took})
		}
	}
	for _, e := range s.Entries {
		if e.Call == nil {
			continue
		}
		if a.draw(e.Call); e.Call.State == "waiting" && s.ended.IsZero() {
			s.State = "waiting"
		}
		for _, part := range e.Call.Bar {
			if part.Kind == "waiting" {
				s.Bar = append(s.Bar, part)
			}
		}
	}
}

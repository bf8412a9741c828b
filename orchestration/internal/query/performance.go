package query

import (
	"context"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// sampledAttempts bounds what is read for one tool, however large the record is.
const sampledAttempts = 100

// Performance is how a tool's attempts have fared.
type Performance struct {
	// Errors are the attempts that neither succeeded nor asked the user.
	Attempts, Errors int
	Median, P95      time.Duration
}

// Performance measures a tool by its attempts in the newest tasks that used it.
func (s *Service) Performance(ctx context.Context, tool string) (Performance, error) {
	events, err := s.record.AttemptEvents(ctx, tool, 2*sampledAttempts)
	return performanceOf(events), err
}

// performanceOf takes events newest first. So a late report, which is an attempt's second end, is the one that counts.
func performanceOf(events []api.Event) (p Performance) {
	type attempt struct {
		call   string
		number int
	}
	ends := map[attempt]api.Event{}
	var took []time.Duration
	for _, event := range events {
		switch data := event.Data.(type) {
		case *api.AttemptEnded:
			if key := (attempt{event.Call, data.Attempt}); ends[key].Data == nil {
				ends[key] = event
			}
		case *api.AttemptStarted:
			if end, ended := ends[attempt{event.Call, data.Attempt}]; ended {
				took = append(took, end.Time.Sub(event.Time))
				if outcome := end.Data.(*api.AttemptEnded).Outcome; outcome != contracts.Succeeded && outcome != contracts.Asked {
					p.Errors++
				}
			}
		}
	}
	if p.Attempts = len(took); p.Attempts > 0 {
		slices.Sort(took)
		percentile := func(n int) time.Duration { return took[(len(took)*n+99)/100-1] }
		p.Median, p.P95 = percentile(50), percentile(95)
	}
	return p
}

package query

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/activity"
)

// Overview adds up a day, a week or a month, for one agent or for all.
func (s *Service) Overview(ctx context.Context, periodName, agent string) (api.Overview, error) {
	period, err := activity.PeriodUntil(periodName, time.Now())
	if err != nil {
		return api.Overview{}, err
	}
	counted, countedErr := s.record.Activity(ctx, period)
	waiting, more, waitingErr := s.record.WaitingByAgent(ctx)
	if agent != "" {
		counted.Entries = slices.DeleteFunc(counted.Entries, func(entry activity.Entry) bool { return entry.Agent != agent })
		maps.DeleteFunc(waiting, func(of string, _ int64) bool { return of != agent })
	}
	overview := period.Overview(counted.Entries, waiting)
	overview.CountedUntil, overview.MoreWaiting = counted.Until, more
	if counted.Began.After(period.From) {
		overview.CountedSince = counted.Began
	}
	return overview, errors.Join(countedErr, waitingErr)
}

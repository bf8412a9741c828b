package query

import (
	"context"
	"errors"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

// Triggers lists those in force, by name.
func (s *Service) Triggers(ctx context.Context) (triggers []api.Trigger, _ error) {
	inForce, err := s.InForce(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range inForce.Names(definition.KindTrigger) {
		t, err := inForce.Trigger(name)
		if err != nil {
			return nil, err
		}
		history, err := s.record.TriggerHistory(ctx, name)
		if err != nil {
			return nil, err
		}
		last, err := s.record.Task(ctx, history.LastRun.Task)
		if err != nil && !errors.Is(err, contracts.NotFound) {
			return nil, err
		}
		view := api.Trigger{Name: name, Version: t.Version, NextRun: t.Next(time.Now()), LastRun: history.LastRun, Errors: append([]api.TriggerError{}, history.Errors...)}
		view.On, view.Does = t.Describe()
		view.LastRun.Status = last.Turn.Status
		triggers = append(triggers, view)
	}
	return triggers, nil
}

// TriggerRuns lists the tasks that a trigger has started, newest first.
func (s *Service) TriggerRuns(ctx context.Context, name string, page Page) (api.List[api.Task], error) {
	return s.Tasks(ctx, TaskFilter{Submitters: []string{trigger.Submitter(name)}}, page)
}

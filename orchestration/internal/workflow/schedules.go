package workflow

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

// checkSchedulesEvery is how soon a schedule comes back that Temporal has lost.
const checkSchedulesEvery = 30 * time.Second

// Schedules keeps Temporal's schedules as the record has them. Every replica does so, and only one goroutine may.
type Schedules struct {
	*Temporal
	// Failed is told of a schedule that Temporal does not take.
	Failed  func(ctx context.Context, trigger string, err error)
	checked map[string]checkedSchedule
}

type checkedSchedule struct {
	version int
	at      time.Time
}

func scheduleID(trigger string) string { return "callyard-trigger-" + trigger }

// Sync creates, changes and deletes those that differ from the triggers in force.
func (s *Schedules) Sync(ctx context.Context, inForce definition.Set) (failures error) {
	if s.checked == nil {
		s.checked = map[string]checkedSchedule{}
	}
	for name := range s.checked {
		if t, err := inForce.Trigger(name); errors.Is(err, contracts.NotFound) || err == nil && !t.IsSchedule() {
			if err := deleteSchedule(ctx, s.client, name); err != nil {
				return err
			}
			delete(s.checked, name)
		}
	}
	for _, name := range inForce.Names(definition.KindTrigger) {
		t, err := inForce.Trigger(name)
		if last := s.checked[name]; err == nil && t.IsSchedule() && (last.version != t.Version || time.Since(last.at) > checkSchedulesEvery) {
			err = s.sync(ctx, t)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

func (s *Schedules) sync(ctx context.Context, t trigger.Compiled) error {
	err := s.put(ctx, t.Name, t.Schedule(time.Now()))
	_, invalid := errors.AsType[*serviceerror.InvalidArgument](err)
	_, forbidden := errors.AsType[*serviceerror.PermissionDenied](err)
	if invalid || forbidden {
		s.Failed(ctx, t.Name, contracts.Errorf(contracts.Unavailable, "Temporal does not take the schedule: %v", err))
	} else if err != nil {
		return err
	}
	s.checked[t.Name] = checkedSchedule{t.Version, time.Now()}
	return nil
}

// put knows a schedule by its note, since Temporal gives a spec back in other words.
func (s *Schedules) put(ctx context.Context, name string, wanted trigger.Schedule) error {
	note := fmt.Sprintf("Callyard keeps this schedule as its trigger is defined (%.6x).", sha256.Sum256(fmt.Append(nil, wanted)))
	spec, overlap := specOf(wanted), enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ONE
	if wanted.KeepAll {
		overlap = enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL
	}
	action := &client.ScheduleWorkflowAction{
		ID: scheduleID(name), Workflow: tickName, Args: []any{name}, TaskQueue: taskQueue, WorkflowTaskTimeout: workflowTaskTimeout,
	}
	err := s.client.ScheduleClient().GetHandle(ctx, scheduleID(name)).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(now client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			if state := now.Description.Schedule.State; state != nil && state.Note == note && !state.Paused {
				return nil, temporal.ErrSkipScheduleUpdate
			}
			return &client.ScheduleUpdate{Schedule: &client.Schedule{
				Action: action, Spec: &spec, Policy: &client.SchedulePolicies{Overlap: overlap, CatchupWindow: wanted.CatchUp}, State: &client.ScheduleState{Note: note},
			}}, nil
		},
	})
	if !isNotFound(err) {
		return err
	}
	_, err = s.client.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: scheduleID(name), Action: action, Spec: spec, Overlap: overlap, CatchupWindow: wanted.CatchUp, Note: note,
	})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return nil // another replica was quicker
	}
	return err
}

func specOf(wanted trigger.Schedule) client.ScheduleSpec {
	spec := client.ScheduleSpec{TimeZoneName: wanted.Zone}
	if wanted.Every > 0 {
		spec.Intervals = []client.ScheduleIntervalSpec{{Every: wanted.Every}}
	}
	for _, c := range wanted.Calendars {
		spec.Calendars = append(spec.Calendars, client.ScheduleCalendarSpec{
			Minute: rangesOf(c.Minutes), Hour: rangesOf(c.Hours), DayOfMonth: rangesOf(c.Days), Month: rangesOf(c.Months), DayOfWeek: rangesOf(c.Weekdays), Year: rangesOf(c.Years),
		})
	}
	return spec
}

func rangesOf(numbers []int) (ranges []client.ScheduleRange) {
	for _, n := range numbers {
		if last := len(ranges) - 1; last >= 0 && ranges[last].End == n-1 {
			ranges[last].End = n
		} else {
			ranges = append(ranges, client.ScheduleRange{Start: n, End: n})
		}
	}
	return ranges
}

func deleteSchedule(ctx context.Context, from client.Client, trigger string) error {
	if err := from.ScheduleClient().GetHandle(ctx, scheduleID(trigger)).Delete(ctx); !isNotFound(err) {
		return err
	}
	return nil
}

func isNotFound(err error) bool {
	_, notFound := errors.AsType[*serviceerror.NotFound](err)
	return notFound
}

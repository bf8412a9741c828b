package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

func (s *server) reminderRoutes() {
	route(s, access.ReadTasks, huma.Operation{OperationID: "list-reminders", Method: http.MethodGet, Path: "/v1/tasks/{id}/reminders",
		Summary: "List a task's reminders that are still to come", Metadata: orEvaluator}, s.listReminders)
	route(s, access.Cancel, huma.Operation{OperationID: "cancel-reminder", Method: http.MethodDelete, Path: "/v1/tasks/{id}/reminders/{reminder}",
		Summary: "Cancel a reminder, and list the others", Metadata: orEvaluator}, s.cancelReminder)
}

func (s *server) listReminders(ctx context.Context, in *TaskID) (list api.List[api.Reminder], err error) {
	if err := s.reachable(ctx, in.ID); err != nil {
		return list, err
	}
	return listOf(s.Query.Reminders(ctx, in.ID))
}

func (s *server) cancelReminder(ctx context.Context, in *struct {
	TaskID
	Reminder string `path:"reminder"`
}) (list api.List[api.Reminder], err error) {
	if err := s.reachable(ctx, in.ID); err != nil {
		return list, err
	}
	if err := s.Tasks.CancelReminder(ctx, in.ID, in.Reminder); err != nil {
		return list, err
	}
	return listOf(s.Query.Reminders(ctx, in.ID))
}

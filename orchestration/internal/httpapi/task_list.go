package httpapi

import (
	"context"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

// ListTask is a page of tasks. Generated clients know it by this name.
type ListTask struct {
	api.List[api.Task]
	SearchedTo time.Time `json:"searched_to,omitzero" doc:"Set if a search has stopped before the page was full: it has looked at the tasks that were started since then."`
}

// Tasks lets [query.InChatView] reduce each of them for an end user.
func (l ListTask) Tasks() []api.Task { return l.Items }

func (s *server) listTasks(ctx context.Context, in *struct {
	Paging
	Tenanted
	Status       string    `query:"status" enum:"running,waiting,completed,failed,cancelled"`
	Agent        string    `query:"agent"`
	User         string    `query:"user"`
	Evaluation   string    `query:"evaluation" enum:"true,false" doc:"Only evaluations, or none of them."`
	Since        time.Time `query:"since" doc:"Only tasks that were started at this time or later."`
	Until        time.Time `query:"until" doc:"Only tasks that were started before this time."`
	Text         string    `query:"text" doc:"Words that must all occur, whole or in part and in any case, in the messages, answers, arguments, results, errors or comments."`
	UserContains string    `query:"user_contains" doc:"A part of the end user's name, in any case."`
	Tool         string    `query:"tool" doc:"Only tasks with a call to this tool, whether it ran or not."`
	Decision     string    `query:"decision" enum:"approved,rejected,edited,answered,closed,settled,expired" doc:"Only tasks with a request that closed so. Beside tool, a request about that tool."`
}) (ListTask, error) {
	if byEndUser(ctx) {
		list, err := s.Query.TasksOfEndUser(ctx, callerOf(ctx).Principal, in.Status, in.page())
		return ListTask{List: list}, err
	}
	filter := query.TaskFilter{
		Status: in.Status, Agent: in.Agent, User: in.User, Since: in.Since, Until: in.Until, Submitters: callerOf(ctx).onlySubmitters(),
	}
	if in.Evaluation != "" {
		filter.Evaluation = new(in.Evaluation == "true")
	}
	if err := callerOf(ctx).Needs(access.ReadTasks); err != nil {
		if in.Evaluation == "false" {
			return ListTask{}, err
		}
		filter.Evaluation = new(true)
	}
	found, err := s.Query.SearchTasks(ctx, filter, query.Search{Text: in.Text, UserPart: in.UserContains, Tool: in.Tool, Decision: in.Decision}, in.page())
	return ListTask{found.List, found.SearchedTo}, err
}

package console

import (
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/record"
)

const titleBytes = 120

type titledTask struct {
	api.Task
	Title string
}

// Tokens counts both directions.
func (t titledTask) Tokens() int64 { return t.Usage.InputTokens + t.Usage.OutputTokens }

// MainWait is the first wait for a person, or else the first of all.
func (t titledTask) MainWait() api.Wait {
	return t.WaitingFor[max(0, slices.IndexFunc(t.WaitingFor, func(w api.Wait) bool { return w.Request != "" }))]
}

// titled names a task by how it began.
func (c *console) titled(v *visit, t api.Task) (titledTask, error) {
	if t.Erased {
		return titledTask{t, "Erased task"}, nil
	}
	title := t.ID
	first, err := c.Tasks.Record.Events(v.Context(), t.ID, 0, 1)
	if len(first) > 0 && first[0].Type == new(api.History).EventType() {
		first, err = c.Tasks.Record.EventsOf(v.Context(), record.Span{Task: t.ID, Through: t.LastEvent}, &api.Message{})
	}
	if len(first) == 0 {
		return titledTask{t, title}, err
	}
	switch data := first[0].Data.(type) {
	case *api.Message:
		title = strings.Join(strings.Fields(text.Clip(data.Text, titleBytes)), " ")
	case *api.CallProposed:
		title = "Call to " + data.Tool
	}
	return titledTask{t, text.Line(title)}, err
}

func (c *console) taskList(v *visit) error {
	filter := record.TaskFilter{
		Status: v.query("status"), Agent: v.query("agent"), User: v.query("user"), Submitter: v.viewer.OnlySubmitter(access.ReadTasks),
	}
	// One run of a suite would bury the tasks in earnest.
	evaluations, mayChoose := v.query("evaluations"), v.viewer.Needs(access.ReadTasks) == nil
	if !mayChoose {
		evaluations = "only"
	}
	if evaluations != "too" {
		filter.Evaluation = new(evaluations == "only")
	}
	list, err := c.Tasks.Tasks(v.Context(), filter, record.Page{Cursor: v.query("cursor"), Limit: pageSize})
	if err != nil {
		return err
	}
	tasks := make([]titledTask, len(list.Items))
	for i, t := range list.Items {
		if tasks[i], err = c.titled(v, t); err != nil {
			return err
		}
	}
	agents, err := c.Tasks.Agents(v.Context())
	if err != nil {
		return err
	}
	return v.render("tasks", "Tasks", struct {
		Tasks               []titledTask
		Filter              record.TaskFilter
		Statuses            []api.Status
		Agents              []api.Agent
		Evaluations         string
		MayChoose, MayStart bool
		Next                string
	}{
		tasks, filter, []api.Status{api.Running, api.Waiting, api.Completed, api.Failed, api.Cancelled}, agents.Items,
		evaluations, mayChoose, v.viewer.Needs(access.Submit) == nil, v.withQuery("cursor", list.Next),
	})
}

package console

import (
	"cmp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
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
func (c *console) titled(r *pageRequest, t api.Task) (titledTask, error) {
	if t.Erased {
		return titledTask{t, "Erased task"}, nil
	}
	title := t.ID
	opening, err := c.Query.Opening(r.Context(), t)
	switch data := opening.(type) {
	case *api.Message:
		title = strings.Join(strings.Fields(text.Clip(data.Text, titleBytes)), " ")
		if title == "" && len(data.Files) > 0 {
			title = text.Clip(cmp.Or(data.Files[0].Name, "A file"), titleBytes)
		}
	case *api.CallProposed:
		title = "Call to " + data.Tool
	case *api.TriggerFired:
		title = "Trigger " + data.Trigger
	case *api.UndoStarted:
		title = "Undo of " + data.Task
	}
	return titledTask{t, text.Line(title)}, err
}

func (c *console) taskList(r *pageRequest) error {
	filter := query.TaskFilter{
		Status: r.query("status"), Agent: r.query("agent"), User: r.query("user"), Submitters: r.viewer.OnlySubmitters(access.ReadTasks),
	}
	// One run of a suite would bury the real tasks.
	evaluations, mayChoose := r.query("evaluations"), r.viewer.Needs(access.ReadTasks) == nil
	if !mayChoose {
		evaluations = "only"
	}
	if evaluations != "too" {
		filter.Evaluation = new(evaluations == "only")
	}
	tenant := strings.TrimSpace(r.query("tenant"))
	by, err := r.viewer.ActingFor(tenant)
	if err != nil {
		return err
	}
	list, err := c.Query.Tasks(by.Scope(r.Context()), filter, query.Page{Cursor: r.query("cursor"), Limit: pageSize})
	if err != nil {
		return err
	}
	tasks := make([]titledTask, len(list.Items))
	for i, t := range list.Items {
		if tasks[i], err = c.titled(r, t); err != nil {
			return err
		}
	}
	agents, err := c.Query.Agents(r.Context())
	if err != nil {
		return err
	}
	anyTenant := tenant != "" || slices.ContainsFunc(list.Items, func(t api.Task) bool { return t.Tenant != "" })
	return r.render("tasks", "Tasks", struct {
		Tasks               []titledTask
		Filter              query.TaskFilter
		Statuses            []api.Status
		Agents              []api.Agent
		Evaluations         string
		MayChoose, MayStart bool
		Next, Tenant        string
		ShowsTenants        bool
	}{
		tasks, filter, []api.Status{api.Running, api.Waiting, api.Completed, api.Failed, api.Cancelled}, agents.Items,
		evaluations, mayChoose, r.viewer.Needs(access.Submit) == nil, r.withQuery("cursor", list.Next), tenant, anyTenant && r.viewer.Tenant == "",
	})
}

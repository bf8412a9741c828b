package console

import (
	"cmp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/markdown"
	"callyard.dev/callyard/orchestration/internal/query"
)

const titleBytes, endingBytes = 120, 240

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

// Ending is the start of the task's answer, or of why it has failed.
func (t titledTask) Ending() string {
	switch {
	case t.Erased || t.Undoes != "":
	case t.Error != nil:
		return excerpt(t.Error.Message, endingBytes)
	case t.Status != api.Completed:
	case t.Agent == "" || isJSON(api.Text(t.Output)):
		return excerpt(api.Text(t.Output), endingBytes)
	default:
		return excerpt(markdown.Plain(text.Clip(api.Text(t.Output), 2*endingBytes)), endingBytes)
	}
	return ""
}

// excerpt puts the start of a text on one line.
func excerpt(whole string, bytes int) string {
	return text.Line(strings.Join(strings.Fields(text.Clip(whole, bytes)), " "))
}

func (c *console) titled(r *pageRequest, t api.Task) (titledTask, error) {
	opening, err := c.Query.Opening(r.Context(), t)
	return titledBy(opening, t), err
}

// titledBy names a task by how it began.
func titledBy(opening api.EventData, t api.Task) titledTask {
	if t.Erased {
		return titledTask{t, "Erased task"}
	}
	var title string
	switch data := opening.(type) {
	case *api.Message:
		if title = data.Text; strings.TrimSpace(title) == "" && len(data.Files) > 0 {
			title = cmp.Or(data.Files[0].Name, "A file")
		}
	case *api.CallProposed:
		title = "Call to " + data.Tool
	case *api.TriggerFired:
		title = "Trigger " + data.Trigger
	case *api.UndoStarted:
		title = "Undo of " + shortID(data.Task)
	}
	return titledTask{t, cmp.Or(excerpt(title, titleBytes), t.ID)}
}

type taskRow struct {
	titledTask
	Did     []query.ToolUse
	DidMore bool
}

type taskListView struct {
	Search taskSearch
	Tasks  []taskRow
	Found  query.Found[query.TaskRow]
	Next   string

	Agents                            []api.Agent
	Tools                             []string
	MayChoose, MayStart, ShowsTenants bool
}

func (c *console) taskList(r *pageRequest) error {
	search := taskSearchOf(r)
	if strings.HasPrefix(search.Text, "task_") && c.may(r, access.ReadTasks, search.Text) {
		return r.redirect("/tasks/" + search.Text)
	}
	filter, err := search.filter(r.viewer)
	if err != nil {
		return err
	}
	by, err := r.viewer.ActingFor(search.Tenant)
	if err != nil {
		return err
	}
	found, err := c.Query.TaskRows(by.Scope(r.Context()), filter, search.Search, query.Page{Cursor: r.query("cursor"), Limit: pageSize})
	if err != nil {
		return err
	}
	agents, err := c.Query.Agents(r.Context())
	if err != nil {
		return err
	}
	view := taskListView{
		Search: search, Found: found, Next: r.withQuery("cursor", found.Next), Agents: agents.Items,
		MayChoose: r.viewer.Needs(access.ReadTasks) == nil, MayStart: r.viewer.Needs(access.Submit) == nil,
	}
	for _, row := range found.Items {
		view.Tasks = append(view.Tasks, taskRow{titledBy(row.Opening, row.Task), row.Did, row.DidMore})
		for _, use := range row.Did {
			view.Tools = append(view.Tools, use.Tool)
		}
	}
	view.Tools = slices.Compact(slices.Sorted(slices.Values(view.Tools)))
	anyTenant := search.Tenant != "" || slices.ContainsFunc(view.Tasks, func(t taskRow) bool { return t.Tenant != "" })
	view.ShowsTenants = anyTenant && r.viewer.Tenant == ""
	return r.render("tasks", "Tasks", view)
}

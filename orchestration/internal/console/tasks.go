package console

import (
	"slices"
	"strconv"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/task"
)

const (
	// eventsPerPage bounds a timeline. Earlier events are a link away.
	eventsPerPage = 1000
	titleBytes    = 120
)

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
	for _, event := range first {
		switch data := event.Data.(type) {
		case *api.Message:
			title = strings.Join(strings.Fields(text.Clip(data.Text, titleBytes)), " ")
		case *api.CallProposed:
			title = "Call to " + data.Tool
		}
	}
	return titledTask{t, text.Line(title)}, err
}

func (c *console) taskList(v *visit) error {
	filter := record.TaskFilter{
		Status: v.query("status"), Agent: v.query("agent"), User: v.query("user"), Submitter: v.viewer.OnlySubmitter(access.ReadTasks),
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
		Tasks    []titledTask
		Filter   record.TaskFilter
		Statuses []api.Status
		Agents   []api.Agent
		MayStart bool
		Next     string
	}{
		tasks, filter, []api.Status{api.Running, api.Waiting, api.Completed, api.Failed, api.Cancelled}, agents.Items,
		v.viewer.Needs(access.Submit) == nil, v.withQuery("cursor", list.Next),
	})
}

type taskView struct {
	titledTask
	Timeline []*entry
	Cards    []card
	// Earlier links to the events before these. Past says that there are later ones.
	Earlier            string
	Past               bool
	MayCancel, MaySend bool
}

func (c *console) taskPage(v *visit) error {
	t, err := c.Tasks.Await(v.Context(), v.PathValue("id"), 0)
	if err != nil {
		return err
	}
	mayAct := v.viewer.Reaches(access.Submit, t.Submitter)
	// A task that has answered may still have a reminder, or an approval in the background.
	underWay := !t.Status.Ended() || t.Status != api.Cancelled && len(t.WaitingFor) > 0
	view := taskView{MayCancel: mayAct && underWay, MaySend: mayAct && t.Agent != "" && !t.Erased && v.viewer.MayAsk(t.Agent)}
	if view.titledTask, err = c.titled(v, t); err != nil {
		return err
	}
	through := t.LastEvent
	if asked, _ := strconv.ParseInt(v.query("through"), 10, 64); asked > 0 && asked < through {
		through, view.Past = asked, true
	}
	after := max(0, through-eventsPerPage)
	if after > 0 {
		view.Earlier = v.withQuery("through", strconv.FormatInt(after, 10))
	}
	events, err := c.Tasks.Record.Events(v.Context(), t.ID, after, int(through-after))
	if err != nil {
		return err
	}
	view.Timeline = timelineOf(t, events)
	if view.Cards, err = c.openCards(v, t); err != nil {
		return err
	}
	return v.render("task", view.Title, view)
}

func (c *console) openCards(v *visit, t api.Task) ([]card, error) {
	if !v.viewer.Reaches(access.ReadRequests, t.Submitter) {
		return nil, nil
	}
	open, err := c.Tasks.Record.Requests(v.Context(), record.RequestFilter{Task: t.ID, Status: string(api.Open)}, record.Page{Limit: pageSize})
	cards := make([]card, len(open.Items))
	for i, request := range open.Items {
		if cards[i], err = c.cardOf(v, request, "task"); err != nil {
			break
		}
	}
	return cards, err
}

func (c *console) wholeResult(v *visit) error {
	result, err := c.Tasks.Record.Result(v.Context(), v.PathValue("id"), v.PathValue("call"))
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = v.w.Write([]byte(text.Block(api.Text(result))))
	return nil
}

func (c *console) newTaskPage(v *visit) error {
	agents, err := c.Tasks.Agents(v.Context())
	if err != nil {
		return err
	}
	return v.render("newtask", "New task", slices.DeleteFunc(agents.Items, func(a api.Agent) bool { return !v.viewer.MayAsk(a.Name) }))
}

// caller makes a form that is sent twice count once. The same form with other content is another request.
func (v *visit) caller() task.Caller {
	caller := task.Caller{Principal: v.viewer.Principal}
	if once := v.field("once"); once != "" {
		caller.IdempotencyKey = seal(once, "form", v.PostForm.Encode())
	}
	return caller
}

func (c *console) submit(v *visit) error {
	context, err := objectOf(v, "context")
	if err != nil {
		return err
	}
	id, err := c.Tasks.Submit(v.Context(), v.caller(), api.NewTask{
		Agent: v.field("agent"), NewMessage: api.NewMessage{Input: v.field("input")},
		Origin: api.Origin{
			User: strings.TrimSpace(v.field("user")), TimeZone: strings.TrimSpace(v.field("time_zone")),
			Context: context, DryRun: v.field("dry_run") != "",
		},
	})
	if err != nil {
		return err
	}
	return v.redirect("/tasks/" + id)
}

func (c *console) send(v *visit) error {
	if err := c.Tasks.Send(v.Context(), v.caller(), v.PathValue("id"), api.NewMessage{Input: v.field("input")}); err != nil {
		return err
	}
	return v.redirect("/tasks/" + v.PathValue("id"))
}

func (c *console) cancel(v *visit) error {
	if err := c.Tasks.Cancel(v.Context(), v.PathValue("id"), v.viewer.Name); err != nil {
		return err
	}
	return v.redirect("/tasks/" + v.PathValue("id"))
}

func (c *console) cancelReminder(v *visit) error {
	if err := c.Tasks.CancelReminder(v.Context(), v.PathValue("id"), v.PathValue("reminder")); err != nil {
		return err
	}
	return v.redirect("/tasks/" + v.PathValue("id"))
}

package console

import (
	"net/http"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

const runsListed = 20

type triggerView struct {
	api.Trigger
	MayFire, ReadsTasks bool
}

func (t triggerView) IsSchedule() bool { return !t.NextRun.IsZero() }

// Failing says that the latest tick or delivery has led to nothing.
func (t triggerView) Failing() bool {
	return len(t.Errors) > 0 && t.Errors[0].Time.After(t.LastRun.Time)
}

func (c *console) triggerViews(r *pageRequest) (views []triggerView, _ error) {
	triggers, err := c.Query.Triggers(r.Context())
	for _, t := range triggers {
		views = append(views, triggerView{t, r.viewer.Needs(access.Configure) == nil, r.viewer.Reach(access.ReadTasks) == access.All})
	}
	return views, err
}

func (c *console) triggerList(r *pageRequest) error {
	views, err := c.triggerViews(r)
	if err != nil {
		return err
	}
	return r.render("triggers", "Triggers", views)
}

func (c *console) namedTrigger(r *pageRequest) (triggerView, error) {
	views, err := c.triggerViews(r)
	if err != nil {
		return triggerView{}, err
	}
	at := slices.IndexFunc(views, func(t triggerView) bool { return t.Name == r.PathValue("name") })
	if at < 0 {
		return triggerView{}, contracts.Errorf(contracts.NotFound, "there is no trigger %q", text.Clip(r.PathValue("name"), 100))
	}
	return views[at], nil
}

func (c *console) triggerPage(r *pageRequest) error {
	view, err := c.namedTrigger(r)
	var runs api.List[api.Task]
	if err == nil && view.ReadsTasks {
		runs, err = c.Query.TriggerRuns(r.Context(), view.Name, query.Page{Cursor: r.query("cursor"), Limit: runsListed})
	}
	if err != nil {
		return err
	}
	return r.render("trigger", "Trigger "+view.Name, struct {
		triggerView
		Runs []api.Task
		Next string
	}{view, runs.Items, r.withQuery("cursor", runs.Next)})
}

func (c *console) firePage(r *pageRequest) error {
	view, err := c.namedTrigger(r)
	if err != nil {
		return err
	}
	return r.render("fire", "Fire "+view.Name, view)
}

// withoutTask says what a trigger has done that leads to no task.
var withoutTask = map[api.FiredOutcome]string{
	api.FiredIgnored:  "Nothing was started: the trigger's when is false for this.",
	api.FiredRepeated: "Nothing was started: the trigger has had this before.",
	api.FiredKept:     "No call waits for this yet. It is kept for one that will.",
	api.FiredFinished: "The call that waited for this is finished.",
}

func (c *console) fire(r *pageRequest) (err error) {
	order := api.Fire{DryRun: r.field("dry_run") != "", Headers: map[string]string{}}
	if order.Body, err = objectOf(r, "body"); err != nil {
		return err
	}
	for line := range strings.Lines(strings.TrimSpace(r.field("headers"))) {
		name, value, isHeader := strings.Cut(line, ":")
		if isHeader {
			order.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if line = strings.TrimSpace(line); line != "" {
			return contracts.Errorf(contracts.Invalid, "a header is written as Name: value, and %q has no colon", text.Clip(line, 100))
		}
	}
	fired, err := c.Tasks.Fire(r.Context(), r.caller(), r.PathValue("name"), order)
	if err != nil {
		return err
	}
	if fired.Task != "" {
		return r.redirect("/tasks/" + fired.Task)
	}
	r.showMessage(http.StatusOK, withoutTask[fired.Outcome])
	return nil
}

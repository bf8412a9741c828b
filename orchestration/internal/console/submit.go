package console

import (
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/task"
)

func (c *console) newTaskPage(r *pageRequest) error {
	agents, err := c.Query.Agents(r.Context())
	if err != nil {
		return err
	}
	return r.render("newtask", "New task", slices.DeleteFunc(agents.Items, func(a api.Agent) bool { return !r.viewer.MayAsk(a.Name) }))
}

// caller makes a form that is sent twice count once. The same form with other content is another request.
func (r *pageRequest) caller() task.Caller {
	caller := task.Caller{Principal: r.viewer.Principal}
	if once := r.field("once"); once != "" {
		caller.IdempotencyKey = keyedHash(once, "form", r.PostForm.Encode())
	}
	return caller
}

func (c *console) submit(r *pageRequest) error {
	context, err := objectOf(r, "context")
	if err != nil {
		return err
	}
	id, err := c.Tasks.Submit(r.Context(), r.caller(), api.NewTask{
		Agent: r.field("agent"), NewMessage: api.NewMessage{Input: r.field("input")},
		Origin: api.Origin{
			User: strings.TrimSpace(r.field("user")), TimeZone: strings.TrimSpace(r.field("time_zone")),
			Tenant: strings.TrimSpace(r.field("tenant")), Context: context, DryRun: r.field("dry_run") != "",
		},
	})
	if err != nil {
		return err
	}
	return r.redirect("/tasks/" + id)
}

// checkQuestionSeen keeps a message from doing something else than its box said when it was begun.
func (c *console) checkQuestionSeen(r *pageRequest) error {
	open, err := c.Query.QuestionForMessage(r.Context(), r.PathValue("id"))
	switch {
	case err != nil || !r.PostForm.Has("question") || open == r.field("question"):
		return err
	case open == "":
		return contracts.Errorf(contracts.Conflict, "the question no longer waits for an answer, so this would be a new message; it has not been sent")
	}
	return contracts.Errorf(contracts.Conflict, "the task has asked a question since you began, and this would answer it; read it first, or answer it on its card")
}

func (c *console) send(r *pageRequest) error {
	if err := c.checkQuestionSeen(r); err != nil {
		return err
	}
	if err := c.Tasks.Send(r.Context(), r.caller(), r.PathValue("id"), api.NewMessage{Input: r.field("input")}); err != nil {
		return err
	}
	return r.redirect("/tasks/" + r.PathValue("id"))
}

func (c *console) cancel(r *pageRequest) error {
	if err := c.Tasks.Cancel(r.Context(), task.Caller{Principal: r.viewer.Principal}, r.PathValue("id")); err != nil {
		return err
	}
	return r.redirect("/tasks/" + r.PathValue("id"))
}

func (c *console) cancelReminder(r *pageRequest) error {
	if err := c.Tasks.CancelReminder(r.Context(), r.PathValue("id"), r.PathValue("reminder")); err != nil {
		return err
	}
	return r.redirect("/tasks/" + r.PathValue("id"))
}

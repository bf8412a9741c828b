package eval

import (
	"context"
	"fmt"
	"strings"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// maxSaidBytes keeps a model that rambles from filling the other's context. It also fits a decision's comment.
const maxSaidBytes = 4000

// RoleUse is what a model has used that played the user or the judge. None of it counts as the agent's.
type RoleUse struct {
	Task  string    `json:"task"`
	Turns int       `json:"turns"`
	Usage api.Usage `json:"usage"`
}

func (u *RoleUse) usage() api.Usage {
	if u == nil {
		return api.Usage{}
	}
	return u.Usage
}

// role is a part that one of the orchestrator's models plays, in an evaluation of its own that has instructions and no tools.
type role struct {
	conversation
	name  string
	start api.NewTask
	turns int
}

// newRole gives the task the case's user, so that erasing them erases what it has been told.
func newRole(server *client.Client, c *Case, name, model, instructions string) *role {
	return &role{conversation: conversation{server: server}, name: name, start: api.NewTask{
		Agent: name, Origin: api.Origin{User: c.User, Tenant: c.Tenant},
		Evaluation: &api.Evaluation{InlineAgent: true, Model: model, Instructions: instructions, BaseInstructions: new(""), MaxRounds: 1},
	}}
}

// ask returns the reply as it was written, even if it is empty or was cut off. It fails only if there is none.
func (r *role) ask(ctx context.Context, message string) (reply string, err error) {
	before := r.task.LastEvent
	r.turns++
	err = r.update(ctx, func() (api.Task, error) {
		if r.start.Input = message; r.task.ID == "" {
			return r.server.Submit(ctx, r.start)
		}
		return r.server.Send(ctx, r.task.ID, r.start.NewMessage)
	})
	var v *taskView
	if err == nil {
		v, err = r.finish(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("the model that plays the %s: %w", r.name, err)
	}
	for _, event := range v.events {
		if written, is := event.Data.(*api.ModelReply); is && event.Seq > before {
			return text.Head(strings.TrimSpace(written.Text), maxSaidBytes), nil
		}
	}
	if isEmptyReply(r.task.Error) {
		return "", nil
	}
	return "", fmt.Errorf("the model that plays the %s gave no reply: %s", r.name, v.ending())
}

// isEmptyReply tells a model that has kept saying nothing from one that could not be reached, whose code it has.
func isEmptyReply(cause *contracts.Error) bool {
	return cause != nil && cause.Code == contracts.ModelUnavailable && strings.Contains(cause.Message, "sent an empty reply")
}

// use is nil for a role that has not been played.
func (r *role) use() *RoleUse {
	if r == nil || r.task.ID == "" {
		return nil
	}
	return &RoleUse{r.task.ID, r.turns, r.task.Usage}
}

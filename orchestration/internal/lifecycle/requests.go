package lifecycle

import (
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/evaluation"
	"callyard.dev/callyard/orchestration/internal/state"
)

// ask opens a request, unless a look-up may spare the person.
func (c *change) ask(subject *call.Call, ask call.Ask) error {
	if verifying, err := c.beginVerifying(subject, ask); verifying || err != nil {
		return err
	}
	var votes []api.Vote
	if ask.Replaces != "" {
		earlier, err := c.request(ask.Replaces)
		if err != nil {
			return err
		} else if ask.KeepVotes && earlier.Kind == ask.Kind && !earlier.Played {
			votes = earlier.Votes
		}
		c.refreshInSlack(earlier) // its message says that it was approved
	}
	files, err := c.filesOf(*subject)
	if ask.Kind == api.KindHandoff {
		files = c.filesNamedIn(string(subject.Arguments))
	}
	c.openRequest(subject, ask, votes, files)
	return err
}

func (c *change) openRequest(subject *call.Call, ask call.Ask, votes []api.Vote, files []contracts.File) {
	request := api.Request{
		ID: c.env.NewID("req"), Kind: ask.Kind, Status: api.Open, Reason: ask.Reason, CreatedAt: c.env.Now, ExpiresAt: subject.Due,
		Task: subject.Task, Tenant: c.task.Tenant, Call: subject.ID, Tool: subject.Tool, Arguments: subject.Arguments, Summary: ask.Summary, Choices: ask.Choices,
		Deciders: decidersOf(ask.Kind, subject.Consent), Played: evaluation.IsPlayed(c.task, *subject, ask.Kind),
		Replaces: ask.Replaces, Votes: votes, Facts: subject.FactResults(), Changes: subject.Given.Changes, Files: files,
		SlackChannel: c.slackChannelOf(ask.Kind, subject.Consent),
		Agent:        c.task.AgentOf(*subject), LastMessage: c.task.Turn.UserMessage,
	}
	request = withTimers(request, subject.Consent)
	if judged := subject.Judgement; judged != nil {
		request.Rule, request.PolicyVersion, request.Totals = judged.Rule, judged.PolicyVersion, judged.Totals
	}
	if request.Summary == "" {
		request.Summary = subject.Summarize(request)
	}
	if ask.Kind == api.KindApproval || ask.Kind == api.KindConfirmation {
		request.Editable = subject.Editable
	}
	if ask.ToolQuestion != nil {
		request = c.asToolQuestion(request, subject, ask.ToolQuestion)
	}
	if ask.Kind == api.KindConnection {
		request = c.withConnection(request, subject.Unconnected)
	}
	if edit := subject.Edit; edit != nil {
		if request.Replaces = edit.Replaces; edit.Kind == ask.Kind {
			subject.Edit = nil
		}
		if edit.Kind == ask.Kind && edit.Counts {
			c.afterwards(func() error {
				return c.countVote(request, access.Principal{Name: edit.By}, api.Decision{Decision: api.Approve, Comment: edit.Comment})
			})
		}
	}
	subject.Request = request.ID
	c.saveRequest(request)
	opened := &api.RequestOpened{
		Request: request.ID, Kind: request.Kind, Tool: request.Tool, Deciders: request.Deciders,
		Summary: request.Summary, Choices: request.Choices, Reason: request.Reason, ToolQuestion: request.ToolQuestion,
		Connection: request.Connection, Link: request.Link,
	}
	c.recordAbout(subject, opened)
	background := subject.Consent.Background && ask.Kind == api.KindApproval
	c.afterwards(func() error { return c.beginWait(opened, background) })
	if request.Escalation.Reached {
		c.announceEscalation(subject, request)
	}
}

// beginWait tells people of a request, unless its editor's vote has closed it within this change.
func (c *change) beginWait(opened *api.RequestOpened, background bool) error {
	request, err := c.request(opened.Request)
	if request.Status != api.Open {
		return err
	}
	c.sendWebhooks(opened, delivery.Webhook{Request: request.ID})
	if !background {
		return nil
	}
	subject, err := c.call(request.Call)
	if err != nil {
		return err
	}
	return c.goOnWithout(subject, "This waits for a person's approval, and has not happened yet.")
}

// goOnWithout lets the task's conversation go on without the model's call that a waiting one is, or is part of.
func (c *change) goOnWithout(waiting call.Call, why string) error {
	above, err := c.callsAbove(waiting)
	if err != nil || c.task.Agent == "" {
		return err
	}
	_, err = c.step(append([]call.Call{waiting}, above...)[len(above)], call.Defer{Why: why})
	return err
}

func decidersOf(kind api.RequestKind, consent call.Consent) api.Deciders {
	if state.IsForUser(kind) {
		return api.Deciders{}
	}
	consent.Quorum = max(consent.Quorum, 1)
	return consent.Deciders
}

func (c *change) closeRequest(subject *call.Call, status api.RequestStatus) error {
	request, err := c.request(subject.Request)
	if err != nil {
		return err
	}
	request.Status, request.ClosedAt = status, c.env.Now
	subject.Request = ""
	c.saveRequest(request)
	c.recordAbout(subject, &api.RequestClosed{Request: request.ID, Tool: request.Tool, Status: status})
	return nil
}

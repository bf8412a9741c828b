package lifecycle

import (
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Vote is a person's decision on a request. [Outcome.Request] is that request
// afterwards or, after an edit, the one that has replaced it.
type Vote struct {
	By       access.Principal
	Request  string
	Decision api.Decision
}

func (in Vote) apply(c *change) error {
	request, err := c.request(in.Request)
	if err != nil {
		return err
	}
	if err := c.checkVoter(in.By, request); err != nil {
		return err
	}
	decision := in.Decision
	if decision.Decision == "" && decision.Answer != "" {
		decision.Decision = api.GiveAnswer
	}
	if decision, err = fitAnswer(request, decision); err != nil {
		return err
	}
	c.signal = delivery.Signal{Name: delivery.SignalDecision, Request: request.ID}
	standing := request.ID
	if decision.Arguments != nil && string(decision.Arguments) != "null" {
		standing, err = c.edit(in.By, request, decision)
	} else {
		err = c.countVote(request, in.By, decision)
	}
	if err == nil {
		err = c.followUp()
	}
	if err == nil {
		c.out.Request, err = c.request(standing)
	}
	return err
}

func (c *change) checkVoter(by access.Principal, request api.Request) error {
	if request.Task != c.task.ID {
		return contracts.Errorf(contracts.NotFound, "the request belongs to another task")
	}
	if err := MayDecide(by, request, *c.task); err != nil {
		return err
	}
	if request.Status != api.Open {
		return contracts.Errorf(contracts.RequestClosed, "the request is closed: it was %s", request.Status)
	}
	return nil
}

// MayDecide says why a principal has no say in one of a task's requests, if that is so.
func MayDecide(by access.Principal, request api.Request, task state.Task) error {
	switch forUser := state.IsForUser(request.Kind); {
	case request.Played && !by.Reaches(access.Evaluate, task.Submitter):
		return contracts.Errorf(contracts.Forbidden, "this request is part of an evaluation, whose submitter decides it")
	case request.Played:
		return nil
	case forUser && !by.Reaches(access.Answer, task.Submitter):
		return contracts.Errorf(contracts.Forbidden, "a %s is for the task's own user, through its submitter", request.Kind)
	case forUser:
		return nil
	case !hasRoleFor(by, request) && request.Escalation.Reached:
		return contracts.Errorf(contracts.Forbidden, "this request needs the role %q or %q, which %s lacks", request.Role, request.Escalation.Role, by.Name)
	case !hasRoleFor(by, request) && request.Escalation.Role != "" && by.Has(request.Escalation.Role):
		return contracts.Errorf(contracts.Forbidden, "this request needs the role %q until it is escalated to %q, at %s",
			request.Role, request.Escalation.Role, request.Escalation.At.UTC().Format(time.RFC3339))
	case !hasRoleFor(by, request):
		return contracts.Errorf(contracts.Forbidden, "this request needs the role %q, which %s lacks", request.Role, by.Name)
	case request.NotSubmitter && (by.MayBe(task.Submitter) || by.MayBe(task.User)):
		return contracts.Errorf(contracts.Forbidden, "this request must be decided by someone other than who asked for it")
	}
	return by.Needs(access.Decide)
}

// countVote acts on a vote once it is decisive. Letting a call run needs the quorum; anything else needs one person.
func (c *change) countVote(request api.Request, by access.Principal, decision api.Decision) error {
	subject, err := c.call(request.Call)
	if err != nil {
		return err
	}
	if err := c.checkDecision(subject, decision); err != nil {
		return err
	}
	if err := checkFirstVote(by, request, decision.Decision); err != nil {
		return err
	}
	alike := 1
	for _, vote := range request.Votes {
		if vote.Decision == decision.Decision {
			alike++
		}
	}
	request.Votes = append(slices.Clip(request.Votes),
		api.Vote{By: by.Name, Decision: decision.Decision, Comment: decision.Comment, Answer: decision.Answer, Time: c.env.Now, Via: by.Via})
	c.saveRequest(request)
	c.recordAbout(&subject, &api.DecisionMade{
		Request: request.ID, Kind: request.Kind, Tool: request.Tool, By: by.Name, Decision: decision.Decision, Comment: decision.Comment, Answer: decision.Answer,
		Via: by.Via,
	})
	letsItRun := decision.Decision == api.Approve || decision.Decision == api.SettleRetry
	if letsItRun && alike < request.Quorum && !request.Played {
		return nil
	}
	if _, err := c.step(subject, call.Decide(decision)); err != nil {
		return err
	}
	if request.Kind == api.KindConnection {
		return c.declineAlike(request.Connection, decision)
	}
	// A playbook's handoff is about its step, and any agent's about the task.
	if decision.Decision == api.Close && !slices.ContainsFunc(c.ancestors(subject), func(above call.Call) bool { return !isAgent(above) }) {
		return c.closeAfterHandoff(decision.Answer)
	}
	return nil
}

func checkFirstVote(by access.Principal, request api.Request, choice api.Choice) error {
	for _, vote := range request.Votes {
		if vote.Decision == choice && by.MayBe(vote.By) {
			return contracts.Errorf(contracts.Conflict, "%s has voted already, and the request needs %d different people", by.Name, request.Quorum)
		}
	}
	return nil
}

// checkDecision refuses a vote that the call could not take if it were the decisive one.
func (c *change) checkDecision(subject call.Call, decision api.Decision) error {
	_, _, err := call.Step(subject, call.Decide(decision), c.env.Now)
	return err
}

// closeAfterHandoff gives the last word to the person who was handed the task. Its user never gets an empty answer.
func (c *change) closeAfterHandoff(answer string) error {
	err := c.stopWork(api.Completed)
	if strings.TrimSpace(answer) == "" {
		answer = "A person has closed this matter."
	}
	c.record(&api.Answer{Output: jsonx.Must(answer)})
	c.complete(jsonx.Must(answer))
	return err
}

package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

type requestsCommand struct {
	ID     string `arg:"" optional:"" help:"Show this request in full, with what has led to it and what has come of it."`
	Status string `help:"open (the default), approved, rejected, answered, connected, closed, edited, expired, settled, withdrawn or all."`
	Kind   string `help:"approval, confirmation, question, handoff, outcome or connection."`
	Task   string `help:"Only this task's requests."`
	Tool   string `help:"Only those about this tool."`
	Agent  string `help:"Only those of this agent's calls."`

	tenantFlag `embed:""`
}

func (r *requestsCommand) Run(ctx context.Context, g *globals) error {
	if r.ID != "" {
		request, err := g.client().Request(ctx, r.ID)
		if err != nil || g.JSON {
			return printFetched(request, err)
		}
		printRequest(os.Stdout, request)
		return nil
	}
	requests := g.client().Requests(ctx, client.RequestFilter{
		Status: api.RequestStatus(r.Status), Kind: api.RequestKind(r.Kind), Task: r.Task, Tool: r.Tool, Agent: r.Agent,
	})
	tenantOf := func(request api.Request) string { return request.Tenant }
	return printWithTenants(g, requests, 0, "ID\tKIND\tSTATUS\tTASK\tSUMMARY", tenantOf, func(request api.Request) []any {
		if request.Escalation.Reached {
			request.Summary = "[escalated to " + request.Escalation.Role + "] " + request.Summary
		}
		return []any{request.ID, request.Kind, request.Status, request.Task, request.Summary}
	})
}

// deciding is what every decision has.
type deciding struct {
	Request string `arg:"" help:"The request's id."`
	Comment string `short:"m" help:"Why. It is recorded, and after a rejection or a failure the model reads it."`
}

func (d deciding) decide(ctx context.Context, g *globals, decision api.Decision) error {
	decision.Comment = d.Comment
	request, err := g.client().Decide(ctx, d.Request, decision)
	if err != nil || g.JSON {
		return printFetched(request, err)
	}
	standing := string(request.Status)
	if request.Status == api.Settled && decision.Decision == api.SettleRetry {
		standing = "to be run again"
	}
	say(os.Stdout, "%s: %s", standing, request.Summary)
	if request.Status == api.Edited {
		say(os.Stdout, "the edited call is being judged; a new request for it will follow")
	}
	if request.Status == api.Open {
		say(os.Stdout, "%s (%s) has %d of %d votes", request.ID, request.Kind, len(request.Votes), max(request.Quorum, 1))
	}
	return nil
}

type approveCommand struct {
	deciding  `embed:""`
	several   `embed:""`
	Arguments string `placeholder:"JSON" help:"Run the call with these arguments instead."`
}

func (a *approveCommand) Run(ctx context.Context, g *globals) error {
	arguments, err := jsonFlag("--arguments", a.Arguments)
	switch {
	case err != nil:
		return err
	case len(a.More) > 0 && arguments != nil:
		return errors.New("--arguments goes with one request only")
	case len(a.More) > 0:
		return a.decideAll(ctx, g, a.deciding, api.Approve)
	}
	return a.decide(ctx, g, api.Decision{Decision: api.Approve, Arguments: arguments})
}

type rejectCommand struct {
	deciding `embed:""`
	several  `embed:""`
}

func (r *rejectCommand) Run(ctx context.Context, g *globals) error {
	if len(r.More) > 0 {
		return r.decideAll(ctx, g, r.deciding, api.Reject)
	}
	return r.decide(ctx, g, api.Decision{Decision: api.Reject})
}

type answerCommand struct {
	deciding `embed:""`
	Answer   string   `arg:"" optional:"" help:"The answer."`
	More     []string `arg:"" optional:"" help:"For a tool's form, each further field as 'NAME: VALUE'."`
	Close    bool     `help:"End a task that was handed off, with the answer as its output."`
}

func (a *answerCommand) Run(ctx context.Context, g *globals) error {
	if len(a.More) > 0 {
		request, err := g.client().Request(ctx, a.Request)
		if err != nil {
			return err
		} else if !hasSeveralFields(request) {
			return errors.New("this request takes one answer; put quotes around it")
		}
		a.Answer += "\n" + strings.Join(a.More, "\n")
	}
	if a.Close {
		return a.decide(ctx, g, api.Decision{Decision: api.Close, Answer: a.Answer})
	}
	return a.decide(ctx, g, api.Decision{Decision: api.GiveAnswer, Answer: a.Answer})
}

type settleCommand struct {
	deciding `embed:""`
	Decision string `arg:"" enum:"succeeded,failed,retry" help:"succeeded, failed or retry."`
	Result   string `placeholder:"JSON|TEXT" help:"The result that the model is given, with succeeded."`
}

func (settleCommand) Help() string {
	return "Look in the system that the tool acts on first: the call's id is its idempotency key there.\n\n" +
		`  callyard settle req_019b… succeeded --result '{"refund": 17}'`
}

func (s *settleCommand) Run(ctx context.Context, g *globals) error {
	var result api.Value
	if s.Result != "" {
		result = jsonx.TypedOrText(s.Result)
	}
	return s.decide(ctx, g, api.Decision{Decision: api.Choice(s.Decision), Result: result})
}

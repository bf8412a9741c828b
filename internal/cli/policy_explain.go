package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/ruleset"
	"callyard.dev/callyard/internal/schema"
)

type policyExplain struct {
	Call       string `arg:"" help:"The id of a recorded call, or the name of a tool."`
	Config     string `env:"-" placeholder:"FILE" help:"Judge by this file's rules. A call that you make up then needs no server."`
	madeUpCall `embed:""`
}

type madeUpCall struct {
	Arguments string            `arg:"" optional:"" help:"With a tool: the arguments, as a JSON object."`
	Agent     string            `env:"-" help:"The agent that makes the call."`
	User      string            `env:"-" help:"The task's user."`
	Tenant    string            `env:"-" help:"The task's tenant."`
	Submitter string            `env:"-" help:"The name of the key that has submitted the task."`
	Context   string            `env:"-" placeholder:"JSON" help:"The task's context."`
	Untrusted bool              `env:"-" help:"The task has read the result of an untrusted tool."`
	Origin    map[string]string `env:"-" mapsep:"none" placeholder:"ARGUMENT=ORIGIN" help:"Where an argument came from: bound, user, tool, untrusted or model. The default is user."`
	Effect    string            `env:"-" enum:",read,idempotent,write" default:"" placeholder:"EFFECT" help:"With --config: the tool's effect, if it is not write."`
	Fact      map[string]string `env:"-" mapsep:"none" placeholder:"NAME=JSON" help:"The result of a look-up. None is made."`
	Total     map[string]string `env:"-" mapsep:"none" placeholder:"NAME=NUMBER" help:"Where a total stands before the call. The default is what the server says, or 0 with --config."`
}

func (policyExplain) Help() string {
	return "A recorded call is judged by the rules, facts and totals of its time. Nothing is run.\n\n" +
		"  callyard policy explain call_019b…\n" +
		`  callyard policy explain refund '{"amount": 200}' --user c_17 --fact 'order={"customer": "c_17"}'`
}

var callID = regexp.MustCompile(`^call_[0-9a-f]{32}$`)

func (p *policyExplain) Run(ctx context.Context, g *globals) error {
	explain := p.madeUp
	if callID.MatchString(p.Call) {
		explain = p.recorded
	}
	explanation, err := explain(ctx, g.client())
	if err != nil {
		return err
	}
	return printReport(g, explanation)
}

func (p *policyExplain) recorded(ctx context.Context, c *client.Client) (none ruleset.Explanation, _ error) {
	if !reflect.ValueOf(p.madeUpCall).IsZero() {
		return none, errors.New("a recorded call is judged as it was; to change something about it, give its tool's name in place of its id")
	}
	found, err := collect(c.RecordedCalls(ctx, client.CallFilter{Call: p.Call, Origins: true}), 0)
	if err != nil {
		return none, err
	} else if len(found) == 0 {
		return none, fmt.Errorf("the record has no call %s that policy could judge; it has none for an erased task, invalid arguments, a look-up or a built-in tool", p.Call)
	}
	recorded := found[0]
	rules, source, err := p.rulesFor(ctx, c, recorded)
	if err != nil {
		return none, err
	}
	say(os.Stderr, "%s %s, judged by %s\n", recorded.Tool, ruleset.Short(recorded.Arguments), source)
	explanation, lacks, err := rules.ExplainRecorded(recorded)
	if lacks != "" {
		err = fmt.Errorf("the rules need %s, and the record does not have that for this call; give its tool and arguments, with --fact or --total", lacks)
	}
	if err == nil && recorded.Judgement != nil && recorded.Judgement.Action != string(explanation.Verdict.Action) {
		say(os.Stderr, "At the time, the verdict was %s.\n", recorded.Judgement.Action)
	}
	return explanation, err
}

func (p *policyExplain) rulesFor(ctx context.Context, c *client.Client, recorded api.RecordedCall) (rules ruleset.Written, source string, err error) {
	if p.Config != "" {
		rules, err = loadDraft(p.Config)
		return rules, p.Config, err
	}
	judgement := cmp.Or(recorded.Judgement, &api.Judgement{})
	// A denial with no rule may have come from a total's own expressions, so it needs those.
	inForce, err := ruleset.InForce(ctx, c)
	if err != nil || judgement.PolicyVersion == 0 {
		return inForce, "the rules in force, since the record names no version", err
	}
	rules, err = ruleset.Stored(ctx, c, judgement.PolicyVersion)
	if judgement.Action == string(policy.Deny) && judgement.Rule == "" {
		rules.Totals = inForce.Totals
	}
	return rules, fmt.Sprintf("version %d of the policies", judgement.PolicyVersion), err
}

func (p *policyExplain) madeUp(ctx context.Context, c *client.Client) (none ruleset.Explanation, _ error) {
	subject, err := p.subject()
	if err != nil {
		return none, err
	}
	var written ruleset.Written
	if p.Config != "" {
		written, err = loadDraft(p.Config)
	} else if written, err = ruleset.InForce(ctx, c); err == nil {
		err = takeTool(ctx, c, &subject)
	}
	if err != nil {
		return none, err
	}
	rules, err := written.Compile()
	if err != nil {
		return none, err
	}
	facts, factsErr := p.facts(rules)
	totals, totalsErr := p.totals(ctx, c, rules, subject)
	judged := rules.Judge(subject, ruleset.Given(facts, func(share ruleset.Share) decimal.Decimal { return totals[share.Total.Name] }))
	return judged.Explain(), errors.Join(factsErr, totalsErr)
}

func (p *policyExplain) subject() (policy.Subject, error) {
	arguments, argumentsErr := objectFlag("the arguments", p.Arguments)
	taskContext, err := objectFlag("--context", p.Context)
	origins, originsErr := ruleset.GivenOrigins(p.Origin, arguments)
	if originsErr != nil {
		originsErr = fmt.Errorf("--origin: %w", originsErr)
	}
	return policy.Subject{
		ID: "call_1", Tool: p.Call, Effect: cmp.Or(contracts.Effect(p.Effect), contracts.Write), Arguments: arguments,
		Agent: p.Agent, User: p.User, Tenant: p.Tenant, Submitter: p.Submitter, Context: taskContext, Untrusted: p.Untrusted, Origins: origins,
	}, errors.Join(cmp.Or(argumentsErr, originsErr), err)
}

func objectFlag(name, value string) (json.RawMessage, error) {
	raw, err := jsonFlag(name, cmp.Or(value, "{}"))
	if err == nil && raw[0] != '{' {
		err = fmt.Errorf("%s: not a JSON object", name)
	}
	return raw, err
}

// takeTool gives a call what the server knows of its tool.
func takeTool(ctx context.Context, c *client.Client, subject *policy.Subject) error {
	for tool, err := range c.Tools(ctx) {
		if err != nil {
			return err
		}
		if tool.Name == subject.Tool {
			checked, err := schema.NewTool(tool.Tool)
			subject.Effect, subject.Playbook, subject.Schema = tool.Effect, tool.Playbook, checked.Schema
			return err
		}
	}
	return fmt.Errorf("%q is neither the id of a call nor a tool; `callyard tools` lists the tools", ruleset.Short(subject.Tool))
}

func (p *policyExplain) facts(rules ruleset.Set) (map[string]json.RawMessage, error) {
	facts := map[string]json.RawMessage{}
	for name, value := range p.Fact {
		result, err := jsonFlag(name, value)
		if err = cmp.Or(rules.CheckFact(name), err); err != nil {
			return nil, fmt.Errorf("--fact: %w", err)
		}
		facts[name] = result
	}
	return facts, nil
}

// totals returns where each stands before the call.
func (p *policyExplain) totals(ctx context.Context, c *client.Client, rules ruleset.Set, subject policy.Subject) (_ map[string]decimal.Decimal, err error) {
	totals := map[string]decimal.Decimal{}
	for name, value := range p.Total {
		if totals[name], err = rules.GivenTotal(name, jsonx.Must(value)); err != nil {
			return nil, fmt.Errorf("--total: %w", err)
		}
	}
	if p.Tenant != "" {
		c = c.ForTenant(p.Tenant)
	}
	shares, _ := rules.Shares(subject) // the verdict has the error
	for _, share := range shares {
		name := share.Total.Name
		if _, given := totals[name]; given || p.Config != "" {
			continue
		}
		for total, err := range c.Totals(ctx, client.TotalFilter{Name: name, Key: share.Key}) {
			if err != nil {
				return nil, fmt.Errorf("%w; give the total with --total %s=0", err, name)
			}
			if total.Tenant == p.Tenant && (total.Key == share.Key || share.Key != "") {
				totals[name], _ = decimal.NewFromString(string(total.Value))
			}
		}
	}
	return totals, nil
}

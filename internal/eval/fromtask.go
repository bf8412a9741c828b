package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/toolnames"
)

// FromTask writes a suite whose one case expects what a recorded task did.
func FromTask(ctx context.Context, server *client.Client, id string) (string, error) {
	task, err := server.Task(ctx, id)
	switch {
	case err != nil:
		return "", err
	case task.Erased || task.Agent == "" || task.DryRun:
		return "", fmt.Errorf("%s has been erased, is a dry run, or is a call with no model, so it makes no case", id)
	case task.Status == api.Running:
		return "", fmt.Errorf("%s is still running", id)
	}
	v, err := readTaskView(ctx, server, task)
	if err != nil {
		return "", err
	}
	d := caseDraft{arguments: map[string]json.RawMessage{}, edits: map[string]json.RawMessage{}, decisive: map[string]person{}}
	whole := func(call string) (api.Value, error) { return server.Result(ctx, id, call) }
	for _, event := range v.events {
		if err := d.note(event, whole); err != nil {
			return "", err
		}
	}
	return d.write(v), nil
}

// caseDraft gathers what the users, the people and the tools of a task have said.
type caseDraft struct {
	messages []string
	people   []person
	results  []api.CannedResult
	// hasHistory says that the task's client has sent earlier messages, or instructions of its own.
	hasHistory bool
	// totals are the first that a call was judged with.
	totals map[string]api.Value

	// arguments has those with which each call ran, and edits those that a person has yet to approve.
	arguments, edits map[string]json.RawMessage
	// decisive has the last vote on each request. A played person decides alone.
	decisive map[string]person
}

func (d *caseDraft) note(event api.Event, whole func(call string) (api.Value, error)) (err error) {
	switch data := event.Data.(type) {
	case *api.Message:
		if event.Parent == "" {
			d.messages = append(d.messages, data.Text)
		}
	case *api.History:
		d.hasHistory = true
	case *api.CallProposed:
		if d.arguments[event.Call] = data.Arguments; data.Judgement != nil && d.totals == nil {
			d.totals = data.Judgement.Totals
		}
	case *api.CallJudged:
		if d.totals == nil {
			d.totals = data.Totals
		}
	case *api.CallEdited:
		d.arguments[event.Call], d.edits[event.Call] = data.Arguments, data.Arguments
	case *api.DecisionMade:
		if data.Kind == api.KindQuestion && data.Tool != toolnames.AskUser {
			break // a canned result asks nothing
		}
		d.decisive[data.Request] = person{data.Kind, data.Tool, api.Decision{Decision: data.Decision, Answer: data.Answer, Comment: data.Comment}}
	case *api.RequestClosed:
		if p, voted := d.decisive[data.Request]; voted && !slices.Contains([]api.RequestStatus{api.Edited, api.Expired, api.Withdrawn}, data.Status) {
			if p.choice() == api.Approve {
				p.Arguments, d.edits[event.Call] = d.edits[event.Call], nil
			}
			if p.choice() == api.SettleSucceeded {
				p.Result, err = whole(event.Call)
			}
			d.people = append(d.people, p)
		}
	case *api.AttemptEnded:
		canned := api.CannedResult{Tool: data.Tool, Arguments: d.arguments[event.Call]}
		switch {
		case data.Outcome == contracts.Asked:
			return nil
		case data.Outcome == contracts.Succeeded:
			canned.Result, err = whole(event.Call)
		case data.Outcome == contracts.Failed:
			canned.Error = cmp.Or(data.Error.Message, string(data.Error.Code))
		case data.Outcome == contracts.NoEffect:
			canned.Fault = api.FaultUnavailable
		case data.Error.Code == contracts.Timeout:
			canned.Fault = api.FaultTimeout
		default:
			canned.Fault = api.FaultUnknown
		}
		if data.Late {
			d.results = slices.DeleteFunc(d.results, func(r api.CannedResult) bool { return r.Fault != "" && slices.Equal(r.Arguments, canned.Arguments) })
		}
		d.results = append(d.results, canned)
	}
	return err
}

// write gives each value as JSON, which is YAML too, and keeps every digit.
func (d *caseDraft) write(v *taskView) string {
	var out strings.Builder
	value := func(key string, content any) {
		if encoded := string(jsonx.Must(content)); encoded != `""` && encoded != "null" {
			fmt.Fprintf(&out, "%s: %s\n", key, encoded)
		}
	}
	if d.hasHistory {
		out.WriteString("# The task's client also sent earlier messages or instructions. Add those that matter.\n")
	}
	value("agent", v.task.Agent)
	value("cases:\n  - name", v.task.ID)
	value("    user", v.task.User)
	value("    tenant", v.task.Tenant)
	value("    context", v.task.Context)
	value("    time_zone", v.task.TimeZone)
	if len(d.totals) > 0 {
		fmt.Fprintf(&out, "    # totals: {...}; each starts at 0 unless set here. With its first call, the task saw %s\n", jsonx.Must(d.totals))
	}
	writeList(&out, "    ", "messages", d.messages)
	writeList(&out, "    ", "people", d.people)
	writeList(&out, "    ", "results", d.results)
	out.WriteString("    expect:\n")
	var calls []callPattern
	for _, c := range v.callsThat(func(c *madeCall) bool { return !c.invalid && !c.step && !slices.Contains(incidental, c.tool) }) {
		pattern := callPattern{Tool: c.tool, Arguments: jsonx.Members(c.arguments)}
		if c.outcome != expired && c.outcome != cancelled { // a case neither waits so long nor cancels
			pattern.Outcome = c.outcome
		}
		calls = append(calls, pattern)
	}
	writeList(&out, "      ", "calls", calls)
	if v.task.Status != api.Cancelled {
		value("      status", v.task.Status)
	}
	if v.task.Status == api.Completed {
		// No model says the same twice.
		value("      # answer: {contains: [...]}; it was", v.task.Output)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func writeList[T any](out *strings.Builder, indent, key string, items []T) {
	if fmt.Fprintf(out, "%s%s:", indent, key); len(items) == 0 {
		out.WriteString(" []")
	}
	for _, item := range items {
		fmt.Fprintf(out, "\n%s  - %s", indent, jsonx.Must(item))
	}
	out.WriteString("\n")
}

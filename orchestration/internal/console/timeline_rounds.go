package console

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/usage"
	"callyard.dev/callyard/orchestration/internal/markdown"
)

// markdownPerPage bounds the bytes that are parsed for one page.
const markdownPerPage = 512 << 10

// addRound takes the events of a request to a model, and of what came of it.
func (t *timeline) addRound(event api.Event) {
	parent := t.calls[event.Parent]
	if parent != nil {
		parent.usage = usage.Add(parent.usage, usage.Of(event.Data))
	}
	switch prompt := t.prompts[event.Parent]; data := event.Data.(type) {
	case *api.ModelRequest:
		if parent != nil && data.Step == parent.Tool {
			parent.IsAgent = true
		}
		if !t.task.Erased {
			t.prompts[event.Parent] = link{fmt.Sprintf("/tasks/%s/prompts/%d", t.task.ID, event.Seq), "Prompt"}
		}
		t.endModelRequest(event.Parent)
		t.modelRequests[event.Parent] = t.append(event, entry{Kind: "writing", By: t.modelUnder(event.Parent), Link: t.prompts[event.Parent]})
	case *api.ModelReply:
		t.author = t.append(event, entry{Kind: "thought", By: t.modelUnder(event.Parent), Text: data.Text, Usage: data.Usage, Link: prompt, Check: data.Check})
		t.replies = append(t.replies, t.author)
		if request := t.modelRequests[event.Parent]; request != nil {
			t.author.Took = event.Time.Sub(request.Time)
		}
		t.endModelRequest(event.Parent)
		for _, call := range data.Calls {
			t.written[call.ID] = call.Arguments
		}
	case *api.Summary:
		t.endModelRequest(event.Parent)
		t.append(event, entry{
			Kind: "summary", By: "The earlier conversation was summarised", Text: data.Text, Writes: data.Writes, Usage: data.Usage, Link: prompt,
		})
	case *api.TextWithdrawn:
		t.endModelRequests(func(_ string, request *entry) bool { return request.Seq == data.Request || t.task.Erased })
	case *api.ModelError:
		t.endModelRequest(event.Parent)
		t.append(event, entry{Kind: "fault", By: "The model gave no reply", Text: data.Error.Message, Usage: data.Usage, Link: prompt})
	}
}

func (t *timeline) modelUnder(call string) string {
	switch parent := t.calls[call]; {
	case call == "":
		return t.task.Agent
	case parent != nil && parent.IsAgent:
		return parent.Tool
	}
	return "Model"
}

func (t *timeline) endModelRequests(ended func(under string, request *entry) bool) {
	for under, request := range t.modelRequests {
		if ended(under, request) {
			request.Kind = ""
			delete(t.modelRequests, under)
		}
	}
}

func (t *timeline) endModelRequest(parent string) {
	t.endModelRequests(func(under string, _ *entry) bool { return under == parent })
}

// leaveRequestsToLaterPage keeps the prompts of the rounds that the end of a page cuts in two.
func (t *timeline) leaveRequestsToLaterPage() {
	for _, request := range t.modelRequests {
		request.Kind, request.Aside = "note", "The round goes on among the later events"
	}
	clear(t.modelRequests)
}

// renderReplies begins with the latest. It leaves JSON as it is, since its * and _ mean nothing.
func (t *timeline) renderReplies() {
	left := markdownPerPage
	for _, reply := range slices.Backward(t.replies) {
		if !isJSON(reply.Text) && len(reply.Text) <= left {
			reply.Markdown, left = markdown.HTML(reply.Text), left-len(reply.Text)
		}
	}
}

func isJSON(reply string) bool { return strings.ContainsAny(reply, "{[") && json.Valid([]byte(reply)) }

// Usage is that of the models under the call, at any depth.
func (c *callView) Usage() api.Usage {
	sum := c.usage
	for _, e := range c.Entries {
		if e.Call != nil {
			sum = usage.Add(sum, e.Call.Usage())
		}
	}
	return sum
}

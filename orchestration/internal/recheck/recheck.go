// Package recheck holds a small model's calls against the user's message. It asks the model again in other ways, and takes
// from those replies what the user's words support. Every value is one that the model wrote. It does no I/O of its own.
package recheck

import (
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/usage"
	"callyard.dev/callyard/orchestration/internal/model"
)

const (
	// A longer message has words that support almost any value.
	maxMessageBytes = 8 << 10
	maxCalls        = 16
	// maxArguments is how many arguments of a reply are asked for singly.
	maxArguments = 6
)

// Ask makes one request to the model.
type Ask func(model.Prompt) (*api.ModelReply, *model.Failure)

type check struct {
	prompt model.Prompt
	ask    Ask
	said   conversation
	record api.ReplyCheck
	used   api.Usage
	// failed stops the asking, so that a model in trouble holds the reply up only once.
	failed bool
}

// Calls returns the reply that is to count. It is the first one itself if that leaves no doubt, or is not of a kind that is checked.
func Calls(prompt model.Prompt, first *api.ModelReply, ask Ask) *api.ModelReply {
	if !applies(prompt, first) {
		return first
	}
	calls := readCalls(prompt, first)
	c := check{prompt: prompt, ask: ask, said: newConversation(prompt), record: api.ReplyCheck{First: slices.Clone(first.Calls)}, used: first.Usage}
	if calls == nil || !slices.ContainsFunc(calls, c.said.leavesDoubt) {
		return first
	}
	reply := *first
	plain, listed := c.request(api.CheckRequest{Kind: plainKind}), c.request(api.CheckRequest{Kind: listedKind})
	if isAnswer(prompt, plain) && !c.said.asksFor(calls, readCalls(prompt, listed)) {
		reply = *plain
	} else {
		calls = c.said.combine(calls, readCalls(prompt, plain), readCalls(prompt, listed))
		c.askForArguments(calls)
		reply.Calls = writeCalls(calls)
	}
	c.record.Changed = !slices.EqualFunc(reply.Calls, first.Calls, func(a, b api.ModelCall) bool { return a.Tool == b.Tool && a.Arguments == b.Arguments })
	reply.Usage, reply.Check = c.used, &c.record
	return &reply
}

// applies leaves out a model that reasons: it has looked twice already, and its reasoning would not fit other calls.
func applies(prompt model.Prompt, reply *api.ModelReply) bool {
	if !prompt.Settings.CheckCalls || len(prompt.Entries) == 0 || len(reply.Opaque) > 0 || reply.Usage.ReasoningTokens > 0 {
		return false
	}
	message := prompt.Entries[len(prompt.Entries)-1]
	forced := prompt.Choice.Mode != "" && prompt.Choice.Mode != api.ToolsAuto
	return !forced && message.IsMessage() && len(message.Files) == 0 && len(message.Text) <= maxMessageBytes
}

func isAnswer(prompt model.Prompt, reply *api.ModelReply) bool {
	return reply != nil && len(reply.Calls) == 0 && strings.TrimSpace(reply.Text) != "" && !model.WritesCall(reply.Text, prompt.Tools)
}

// request returns nil if the model gave no reply.
func (c *check) request(made api.CheckRequest) *api.ModelReply {
	if c.failed {
		return nil
	}
	reply, failure := c.ask(Prompt(c.prompt, c.record.First, made))
	if c.failed = failure != nil; c.failed {
		made.Error, c.used = failure.Message, usage.Add(c.used, failure.Usage)
	} else {
		made.Text, made.Calls, c.used = reply.Text, reply.Calls, usage.Add(c.used, reply.Usage)
	}
	c.record.Requests = append(c.record.Requests, made)
	return reply
}

// askForArguments asks for each doubtful argument by itself. A question cannot say which of a tool's
// calls it means, so it is put only where they agree.
func (c *check) askForArguments(calls []call) {
	left := maxArguments
	for i, first := range calls {
		ofTool := slices.DeleteFunc(slices.Clone(calls), func(other call) bool { return other.tool.Name != first.tool.Name })
		if slices.ContainsFunc(calls[:i], first.hasToolOf) {
			continue
		}
		for _, p := range parametersOf(first.tool) {
			differs := func(other call) bool { return !jsonx.Equal(other.arguments[p.Name], first.arguments[p.Name]) }
			if left == 0 || !c.said.doubts(p, first.arguments[p.Name]) || slices.ContainsFunc(ofTool, differs) {
				continue
			}
			left--
			value := answerOf(c.request(api.CheckRequest{Kind: argumentKind, Tool: first.tool.Name, Argument: p.Name}), p.Name)
			if !slices.ContainsFunc(ofTool, func(each call) bool { return !c.said.improvesAlone(each, p, value) }) {
				for _, each := range ofTool {
					each.set([]string{p.Name}, value)
				}
			}
		}
	}
}

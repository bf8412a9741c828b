// Package recheck holds a small model's calls against the user's message. It asks the model again in other ways, and takes
// from those replies what the user's words support. Every value is one that the model wrote. It does no I/O of its own.
package recheck

import (
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/usage"
	"callyard.dev/callyard/orchestration/internal/model"
)

const (
	// A longer message has words that support almost any value.
	maxMessageBytes = 8 << 10
	maxCalls        = 16
	// maxArguments is how many arguments of a reply are asked for singly.
	maxArguments = 3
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
	tools := toolsToCheck(prompt, first)
	calls := readCalls(tools, first)
	if calls == nil {
		return first // an invalid call gets feedback instead
	}
	c := check{prompt: prompt, ask: ask, said: newConversation(prompt), record: api.ReplyCheck{First: slices.Clone(first.Calls)}, used: first.Usage}
	if !c.said.leaveDoubt(calls) {
		return first
	}
	checked := *first
	if plain := c.request(api.CheckRequest{Kind: plainKind}); isAnswer(prompt, plain) && !followsQuestion(prompt) && !c.said.asksFor(calls) {
		checked = *plain
	} else {
		listed := c.request(api.CheckRequest{Kind: listedKind})
		replies := []reply{{calls: calls}, {calls: readCalls(tools, plain)}, {calls: readCalls(tools, listed), forced: true}}
		checked.Calls = writeCalls(c.askForCodes(c.said.combine(replies, prompt.Serial)))
	}
	c.record.Changed = !slices.EqualFunc(checked.Calls, first.Calls, func(a, b api.ModelCall) bool { return a.Tool == b.Tool && a.Arguments == b.Arguments })
	checked.Usage, checked.Check = c.used, &c.record
	return &checked
}

// applies reports whether a reply has calls that answer a short message, whose words can speak for them.
func applies(prompt model.Prompt, reply *api.ModelReply) bool {
	// A model that reasons has looked twice already, and its reasoning would not fit other calls.
	reasoned := len(reply.Opaque) > 0 || reply.Usage.ReasoningTokens > 0
	if !prompt.Settings.CheckCalls || len(prompt.Entries) == 0 || len(reply.Calls) == 0 || reasoned {
		return false
	}
	message := prompt.Entries[len(prompt.Entries)-1]
	forced := prompt.Choice.Mode != "" && prompt.Choice.Mode != api.ToolsAuto
	return !forced && message.IsMessage() && len(message.Files) == 0 && len(message.Text) <= maxMessageBytes
}

func isAnswer(prompt model.Prompt, reply *api.ModelReply) bool {
	return reply != nil && len(reply.Calls) == 0 && !model.WasCut(reply) && strings.TrimSpace(reply.Text) != "" && !model.WritesCall(reply.Text, prompt.Tools)
}

// followsQuestion reports whether the message may be a bare "yes" to a call that the model has offered, and so have none of its words.
func followsQuestion(prompt model.Prompt) bool {
	if len(prompt.Entries) < 2 {
		return false
	}
	before := prompt.Entries[len(prompt.Entries)-2].Reply
	return before != nil && strings.ContainsAny(before.Text, "?？؟")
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

// askForCodes asks for each text that lacks the code which its description shows. A model that ignores the description in a call heeds it in a question.
func (c *check) askForCodes(calls []call) []call {
	answers := map[[2]string]any{}
	for i, each := range calls {
		if each.writes() {
			continue // the code is the model's guess
		}
		parameters := parametersOf(each.tool.Schema).Properties
		for _, name := range slices.Sorted(maps.Keys(parameters)) {
			key := [2]string{each.tool.Name, name}
			if _, asked := answers[key]; !asked && len(answers) < maxArguments && lacksCode(parameters[name], each.arguments[name]) {
				answers[key] = answerOf(c.request(api.CheckRequest{Kind: argumentKind, Tool: each.tool.Name, Argument: name}), name)
			}
			if addsCode(parameters[name], each.arguments[name], answers[key]) {
				arguments := maps.Clone(calls[i].arguments)
				arguments[name] = answers[key]
				calls[i] = calls[i].with(arguments)
			}
		}
	}
	return calls
}

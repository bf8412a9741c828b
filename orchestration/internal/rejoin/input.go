package rejoin

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/link"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/task"
)

// beginning returns the input for a new task, and gives that task what it inherits.
func (s *Service) beginning(ctx context.Context, caller task.Caller, in Chat, agent chatAgent, fresh *state.Task) (input lifecycle.FromClient, err error) {
	if agent.refusal != nil {
		return input, nil // no file is stored for a request that can only be a repeat
	}
	submit := lifecycle.Submit{By: caller.Principal}
	input.Instructions = in.Instructions
	if in.Previous != nil {
		from, err := s.branchAt(ctx, caller, in)
		if err != nil {
			return input, err
		}
		submit.History, input.Instructions = from.history, cmp.Or(in.Instructions, from.instructions)
		if fresh.Untrusted = from.task.Untrusted; fresh.Context == nil {
			fresh.Context = from.task.Context
		}
	}
	for _, earlier := range in.History {
		isResult := earlier.Role == RoleTool
		if isResult {
			if !agent.takesTools {
				continue
			}
			earlier.Role, fresh.Untrusted = api.RoleUser, true
		}
		files, err := s.store(ctx, caller, earlier.Files)
		if err != nil {
			return input, err
		}
		for _, said := range asHistory(earlier.Role, earlier.Text, files) {
			said.Untrusted = isResult
			submit.History = append(submit.History, said)
		}
	}
	// What the assistant has read is not part of a history, so its words stand in for that.
	for i, said := range submit.History {
		submit.History[i].Untrusted = said.Untrusted || said.Role == api.RoleAssistant && fresh.Untrusted
	}
	submit.NewMessage, input.Choices, err = s.newMessage(ctx, caller, agent, *in.Message)
	input.Message = submit
	return input, err
}

// continuing returns the input for a task that has the conversation so far.
func (s *Service) continuing(ctx context.Context, caller task.Caller, in Chat, agent chatAgent, before thread) (input lifecycle.FromClient, err error) {
	if agent.refusal != nil {
		return input, nil
	}
	input.By, input.Results = caller.Principal, map[string]lifecycle.ClientResult{}
	for id, result := range in.Results {
		files, err := s.store(ctx, caller, result.Files)
		if err != nil {
			return input, err
		}
		input.Results[id] = lifecycle.ClientResult{Output: result.Text, Files: files}
	}
	unread := 0
	if before.byID {
		input.Instructions, unread = in.Instructions, in.Unread
	}
	if in.Message == nil {
		// Clients send auto with each result, which must not undo what is left of the agent's own list.
		if slices.ContainsFunc(agent.choices, func(choice api.ToolChoice) bool { return choice.Mode != api.ToolsAuto }) {
			input.Choices = agent.choices
		}
		return input, nil
	}
	message := lifecycle.ChatMessage{By: caller.Principal, Shown: before.request}
	message.NewMessage, input.Choices, err = s.newMessage(ctx, caller, agent, append(slices.Clone(in.History[len(in.History)-unread:]), *in.Message)...)
	input.Message = message
	return input, err
}

// newMessage makes one message of several. It returns apart the choices that the message cannot carry, since they name a client's tool.
func (s *Service) newMessage(ctx context.Context, caller task.Caller, agent chatAgent, parts ...Message) (message api.NewMessage, choices api.ToolChoices, _ error) {
	var texts []string
	for _, part := range parts {
		files, err := s.store(ctx, caller, part.Files)
		if err != nil {
			return message, nil, err
		}
		if message.Files = append(message.Files, files...); part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	if message.Input = strings.Join(texts, "\n\n"); agent.choosesOwnTool() {
		return message, agent.choices, nil
	}
	message.ToolChoice = agent.choices
	return message, nil, nil
}

// store returns the ids of files. Bytes that the caller has sent before keep theirs.
func (s *Service) store(ctx context.Context, caller task.Caller, files []File) (ids []string, _ error) {
	for _, file := range files {
		if file.ID == "" {
			stored, err := s.tasks.UploadOnce(ctx, caller, file.Name, file.ContentType, file.Data)
			if err != nil {
				return nil, err
			}
			file.ID = stored.ID
		}
		ids = append(ids, file.ID)
	}
	return ids, nil
}

func asHistory(role api.Role, text string, files []string) (history []api.History) {
	if text = link.HideConnect(text); text != "" || len(files) > 0 {
		history = append(history, api.History{Role: role, Text: text})
	}
	for _, id := range files {
		history = append(history, api.History{Role: role, File: &contracts.File{ID: id}})
	}
	return history
}

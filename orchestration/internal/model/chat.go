package model

import (
	"encoding/json"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

type object = map[string]any

// Body returns the exact bytes that are sent for the prompt.
func (p Prompt) Body() json.RawMessage {
	var messages, tools []object
	if p.Instructions != "" {
		messages = append(messages, object{"role": "system", "content": p.Instructions})
	}
	used := map[string]bool{"": true}
	for _, entry := range p.Entries {
		if entry.Reply == nil {
			messages = append(messages, object{"role": "user", "content": entry.Text})
			continue
		}
		reply := object{"role": "assistant", "content": entry.Reply.Text}
		messages = append(messages, reply)
		var calls []object
		for i, call := range entry.Reply.Calls {
			id, arguments := call.ProviderID, call.Arguments
			if used[id] {
				id = call.ID
			}
			used[id] = true
			if !json.Valid([]byte(arguments)) {
				arguments = "{}"
			}
			calls = append(calls, object{"id": id, "type": "function", "function": object{"name": call.Tool, "arguments": arguments}})
			reply["tool_calls"] = calls
			messages = append(messages, object{"role": "tool", "tool_call_id": id, "content": entry.Results[i]})
		}
	}
	body := object{"model": p.Settings.Model, "messages": messages}
	for _, tool := range p.Tools {
		tools = append(tools, object{"type": "function", "function": object{
			"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters,
		}})
		body["tools"] = tools
	}
	if p.Settings.Temperature != nil {
		body["temperature"] = p.Settings.Temperature
	}
	if p.Settings.MaxTokens > 0 {
		body["max_tokens"] = p.Settings.MaxTokens
	}
	return jsonx.Must(body)
}

func (m Model) parseReply(body []byte) (*api.ModelReply, *Failure) {
	var wire struct {
		Choices []struct {
			Message struct {
				Content   string `json:"content"`
				ToolCalls []struct {
					ID       string `json:"id"`
					Function struct {
						Name      string          `json:"name"`
						Arguments json.RawMessage `json:"arguments"`
					} `json:"function"`
				} `json:"tool_calls"`
			} `json:"message"`
			FinishReason string `json:"finish_reason"`
		} `json:"choices"`
		Usage struct {
			Input  int64 `json:"prompt_tokens"`
			Output int64 `json:"completion_tokens"`
		} `json:"usage"`
	}
	if json.Unmarshal(body, &wire) != nil || len(wire.Choices) == 0 {
		return nil, m.failure(contracts.ModelUnavailable, "sent no chat completion: %s", body)
	}
	choice := wire.Choices[0]
	reply := &api.ModelReply{
		Text: choice.Message.Content, FinishReason: choice.FinishReason,
		Usage: api.Usage{InputTokens: wire.Usage.Input, OutputTokens: wire.Usage.Output},
	}
	for _, call := range choice.Message.ToolCalls {
		reply.Calls = append(reply.Calls,
			api.ModelCall{ProviderID: call.ID, Tool: call.Function.Name, Arguments: api.Text(call.Function.Arguments)})
	}
	return reply, nil
}

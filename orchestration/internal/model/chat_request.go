package model

import (
	"cmp"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

func (p Prompt) writeChat(body object) {
	body["messages"] = p.messages()
	functions, choice := p.functions()
	var tools []object
	for _, function := range functions {
		tools = append(tools, object{"type": "function", "function": function})
		body["tools"] = tools
	}
	if choice != (api.ToolChoice{}) {
		body["tool_choice"] = choice
	}
	if p.Settings.Stream && !p.profile().noStreamOptions {
		body["stream_options"] = object{"include_usage": true}
	}
	if p.Settings.MaxTokens > 0 {
		body[cmp.Or(p.profile().maxTokensKey, "max_tokens")] = p.Settings.MaxTokens
	}
	if format := p.answerFormat(); format != nil {
		body["response_format"] = object{"type": "json_schema", "json_schema": format}
	}
}

func (p Prompt) messages() (messages []object) {
	if system := p.system(); system != "" {
		messages = append(messages, object{"role": "system", "content": system})
	}
	replayer, afterTool := p.replayer(), false
	for _, entry := range p.Entries {
		if entry.Reply != nil {
			messages = append(messages, replayer.chatRound(entry)...)
		} else {
			if afterTool && p.profile().noUserAfterTool {
				messages = append(messages, object{"role": "assistant", "content": "Noted."})
			}
			messages = append(messages, object{"role": "user", "content": entry.Text})
		}
		afterTool = len(entry.Results) > 0
	}
	return messages
}

func (r replayer) chatRound(round transcript.Entry) []object {
	reply := round.Reply
	assistant := r.opaque(reply, reply.Opaque, r.profile().replyNeeds)
	assistant["role"], assistant["content"] = "assistant", content(reply, assistant["content"])
	messages, needs := []object{assistant}, r.profile().firstCallNeeds
	var calls []object
	for i, written := range reply.Calls {
		id, name, arguments := r.call(reply, written)
		call := r.opaque(reply, written.Opaque, needs)
		function, _ := call["function"].(object)
		call["id"], call["type"], call["function"] = id, "function", mergeObjects(function, object{"name": name, "arguments": arguments})
		calls, needs = append(calls, call), nil
		assistant["tool_calls"] = calls
		messages = append(messages, object{"role": "tool", "tool_call_id": id, "content": round.Results[i]})
	}
	return messages
}

// content puts the model's thinking back before its text, in the form in which it came.
func content(reply *api.ModelReply, thinking any) any {
	switch thinking := thinking.(type) {
	case string:
		return thinking + reply.Text
	case []any:
		if reply.Text == "" {
			return thinking
		}
		return append(thinking, object{"type": "text", "text": reply.Text})
	}
	if reply.Text == "" && len(reply.Calls) == 0 {
		return "…" // providers refuse an empty message
	}
	return reply.Text
}

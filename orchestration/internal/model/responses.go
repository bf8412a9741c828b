package model

import (
	"cmp"
	"encoding/json"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

// writeResponses asks the provider to store nothing: the record is the only memory, and reasoning travels encrypted.
func (p Prompt) writeResponses(body object) {
	input, replayer := []object{}, p.replayer()
	for _, entry := range p.Entries {
		if entry.Reply == nil {
			input = append(input, object{"role": "user", "content": entry.Text})
		} else {
			input = append(input, replayer.responsesRound(entry)...)
		}
	}
	body["input"], body["store"] = input, false
	if !strings.HasPrefix(p.Settings.Model, "gpt-4") { // which has no reasoning, and refuses this
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	if system := p.system(); system != "" {
		body["instructions"] = system
	}
	tools, choice := p.functions()
	for _, tool := range tools {
		// Here, leaving strict out would turn it on.
		tool["type"], tool["strict"] = "function", tool["strict"] == true
		body["tools"] = tools
	}
	if choice.Tool != "" {
		body["tool_choice"] = object{"type": "function", "name": choice.Tool}
	} else if choice.Mode != "" {
		body["tool_choice"] = choice.Mode
	}
	if p.Settings.MaxTokens > 0 {
		body["max_output_tokens"] = p.Settings.MaxTokens
	}
	if format := p.answerFormat(); format != nil {
		format["type"] = "json_schema"
		body["text"] = object{"format": format}
	}
}

// reasoningKey holds, among a text's or a call's opaque fields, the reasoning items that led to it.
const reasoningKey = "reasoning"

func (r replayer) responsesRound(round transcript.Entry) (items []object) {
	reply := round.Reply
	add := func(stored json.RawMessage, item object) {
		fields := r.opaque(reply, stored, nil)
		thoughts, _ := fields[reasoningKey].([]any)
		for _, thought := range thoughts {
			items = append(items, thought.(object))
		}
		delete(fields, reasoningKey)
		items = append(items, mergeObjects(fields, item))
	}
	if reply.Text != "" || len(reply.Calls) == 0 {
		add(reply.Opaque, object{"role": "assistant", "content": content(reply, nil)})
	}
	var results []object
	for i, call := range reply.Calls {
		id, name, arguments := r.call(reply, call)
		add(call.Opaque, object{"type": "function_call", "call_id": id, "name": name, "arguments": arguments})
		results = append(results, object{"type": "function_call_output", "call_id": id, "output": round.Results[i]})
	}
	return append(items, results...)
}

// responsesReader builds a reply from a response, or from the events that lead to one.
type responsesReader struct {
	*speech
	items   []json.RawMessage
	last    response
	started bool
}

type response struct {
	Status     string            `json:"status"`
	Error      json.RawMessage   `json:"error"`
	Output     []json.RawMessage `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage api.Usage `json:"usage"`
}

func (r *responsesReader) read(data []byte) error {
	var event struct {
		Type     string          `json:"type"`
		Delta    json.RawMessage `json:"delta"`
		Item     json.RawMessage `json:"item"`
		Response json.RawMessage `json:"response"`
	}
	if err := json.Unmarshal(data, &event); err != nil {
		return err
	}
	switch event.Type {
	case "response.output_text.delta", "response.refusal.delta":
		r.started = true
		r.write(textOf(event.Delta))
	case "response.function_call_arguments.delta":
		r.started = true
	case "response.output_item.done":
		r.items, r.started = append(r.items, event.Item), false // the model may now think in silence again
	case "response.completed", "response.incomplete", "response.failed":
		r.last.Status = strings.TrimPrefix(event.Type, "response.")
		data = event.Response
		fallthrough
	case "":
		if err := json.Unmarshal(data, &r.last); err != nil {
			return err
		}
		if present(r.last.Error) || r.last.Status == "failed" {
			return refusal{body: data}
		}
	}
	return nil
}

func (r *responsesReader) begun() bool { return r.started }

func (r *responsesReader) ended() bool {
	return r.last.Status == "completed" || r.last.Status == "incomplete"
}

func (r *responsesReader) reply() *api.ModelReply {
	reply := &api.ModelReply{Usage: r.last.Usage, FinishReason: "stop"}
	if r.last.Status == "incomplete" {
		reply.FinishReason = cmp.Or(r.last.Incomplete.Reason, "length")
	}
	if len(r.last.Output) > 0 {
		r.items = r.last.Output
	}
	var ofText, pending object
	for _, raw := range r.items {
		var item struct {
			Type, Name, Phase string
			CallID            string          `json:"call_id"`
			Arguments         json.RawMessage `json:"arguments"`
			Encrypted         string          `json:"encrypted_content"`
			Content           []struct{ Text, Refusal string }
		}
		_ = json.Unmarshal(raw, &item) // an item of another kind may have other shapes
		switch item.Type {
		case "reasoning":
			// Without its content, the item would refer to something that was not stored.
			if item.Encrypted != "" || len(item.Content) > 0 {
				thoughts, _ := pending[reasoningKey].([]any)
				pending = object{reasoningKey: append(thoughts, decode(raw))}
			}
		case "message":
			for _, part := range item.Content {
				reply.Text += part.Text + part.Refusal
			}
			if ofText, pending = mergeObjects(ofText, pending), nil; item.Phase != "" {
				ofText = mergeField(ofText, "phase", item.Phase)
			}
		case "function_call":
			reply.Calls = append(reply.Calls, api.ModelCall{
				ProviderID: item.CallID, Tool: item.Name, Arguments: mendArguments([]string{textOf(item.Arguments)}), Opaque: store(pending),
			})
			pending = nil
		}
	}
	reply.Opaque = store(ofText)
	return reply
}

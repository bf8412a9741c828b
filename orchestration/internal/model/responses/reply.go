package responses

import (
	"cmp"
	"encoding/json"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/model/fields"
	"callyard.dev/callyard/orchestration/internal/model/openaicompat"
)

// reader builds a reply from a response, or from the events that lead to one.
type reader struct {
	text  openaicompat.TextBuffer
	items []json.RawMessage
	// begun and done are the calls among the items that have been announced, and among those that have ended.
	begun, done []json.RawMessage
	last        response
	writing     bool
}

type response struct {
	Status     string            `json:"status"`
	Error      json.RawMessage   `json:"error"`
	Output     []json.RawMessage `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage openaicompat.Usage `json:"usage"`
}

func (r *reader) Read(data []byte) error {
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
		r.writing = true
		r.text.Add(fields.Text(event.Delta))
	case "response.function_call_arguments.delta":
		r.writing = true
	case "response.output_item.added":
		return r.count(&r.begun, event.Item)
	case "response.output_item.done":
		r.items, r.writing = append(r.items, event.Item), false // the model may now think in silence again
		return r.count(&r.done, event.Item)
	case "response.completed", "response.incomplete", "response.failed":
		r.last.Status = strings.TrimPrefix(event.Type, "response.")
		data = event.Response
		fallthrough
	case "":
		if err := json.Unmarshal(data, &r.last); err != nil {
			return err
		}
		if fields.Present(r.last.Error) || r.last.Status == "failed" {
			return model.Refusal{Body: data}
		}
	}
	return nil
}

// count adds an item to the calls if it is one. Past the limit, they are all that the reply has.
func (r *reader) count(calls *[]json.RawMessage, item json.RawMessage) error {
	var kind struct{ Type string }
	if json.Unmarshal(item, &kind) == nil && kind.Type == "function_call" {
		*calls = append(*calls, item)
	}
	if len(*calls) > model.MaxCalls {
		r.items = *calls
		return openaicompat.ErrTooManyCalls
	}
	return nil
}

func (r *reader) Writing() bool { return r.writing }

func (r *reader) Ended() bool {
	return r.last.Status == "completed" || r.last.Status == "incomplete"
}

func (r *reader) Reply() *api.ModelReply {
	reply := &api.ModelReply{Usage: r.last.Usage.Counted(), FinishReason: "stop"}
	if r.last.Status == "incomplete" {
		reply.FinishReason = cmp.Or(r.last.Incomplete.Reason, "length")
	}
	if len(r.last.Output) > 0 {
		r.items = r.last.Output
	}
	var text strings.Builder
	var ofText, pending object
	for _, raw := range r.items {
		if len(reply.Calls) > model.MaxCalls {
			break
		}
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
				pending = object{reasoningKey: append(thoughts, fields.Decode(raw))}
			}
		case "message":
			for _, part := range item.Content {
				text.WriteString(part.Text + part.Refusal)
			}
			if ofText, pending = fields.Merge(ofText, pending), nil; item.Phase != "" {
				ofText = fields.Add(ofText, "phase", item.Phase)
			}
		case "function_call":
			reply.Calls = append(reply.Calls, api.ModelCall{
				ProviderID: item.CallID, Tool: item.Name, Arguments: model.JoinArguments([]string{fields.Text(item.Arguments)}), Opaque: fields.Store(pending),
			})
			pending = nil
		}
	}
	r.text.End()
	_, reply.Text = openaicompat.SplitReasoning(text.String())
	reply.Opaque = fields.Store(ofText)
	return reply
}

package model

import (
	"cmp"
	"encoding/json"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// chatReader builds a reply from a chat completion, or from its chunks.
type chatReader struct {
	*speech
	calls  callAssembler
	opaque object
	finish string
	usage  api.Usage
}

type chatFrame struct {
	Choices []struct {
		Delta        map[string]json.RawMessage `json:"delta"`
		Message      map[string]json.RawMessage `json:"message"`
		FinishReason string                     `json:"finish_reason"`
		Error        json.RawMessage            `json:"error"`
	} `json:"choices"`
	Usage struct {
		Input  float64 `json:"prompt_tokens"`
		Output float64 `json:"completion_tokens"`
	} `json:"usage"`
}

func (r *chatReader) read(data []byte) error {
	var frame chatFrame
	if err := json.Unmarshal(data, &frame); err != nil {
		return err
	}
	r.usage.InputTokens = max(r.usage.InputTokens, int64(frame.Usage.Input))
	r.usage.OutputTokens = max(r.usage.OutputTokens, int64(frame.Usage.Output))
	for _, choice := range frame.Choices {
		if present(choice.Error) {
			return refusal{body: jsonx.Must(object{"error": choice.Error})}
		}
		part, whole := choice.Delta, false
		// A whole message after some deltas only repeats them.
		if len(part) == 0 && !r.begun() {
			part, whole = choice.Message, true
		}
		if err := r.readPart(part, whole); err != nil {
			return err
		}
		if !wasCut(r.finish) {
			r.finish = cmp.Or(strings.ToLower(choice.FinishReason), r.finish)
		}
	}
	return nil
}

func (r *chatReader) readPart(part map[string]json.RawMessage, whole bool) error {
	for key, value := range part {
		if isOpaque(key) && present(value) {
			r.opaque = mergeField(r.opaque, key, decode(value))
		}
	}
	r.readContent(decode(part["content"]))
	r.readContent(decode(part["refusal"]))

	var calls []map[string]json.RawMessage
	if listed := part["tool_calls"]; present(listed) {
		if listed[0] == '{' {
			listed = jsonx.Must([]json.RawMessage{listed})
		}
		if err := json.Unmarshal(listed, &calls); err != nil {
			return err
		}
	}
	if legacy := part["function_call"]; len(calls) == 0 && present(legacy) {
		calls = append(calls, map[string]json.RawMessage{"function": legacy})
	}
	for _, call := range calls {
		piece, err := readPiece(call)
		if err != nil {
			return err
		}
		r.calls.add(piece, whole)
	}
	return nil
}

// readContent takes a string, or parts of which some are text and the others thinking.
func (r *chatReader) readContent(content any) {
	switch content := content.(type) {
	case string:
		r.write(content)
	case []any:
		for _, part := range content {
			r.readContent(part)
		}
	case object:
		if kind, _ := content["type"].(string); isOpaque(kind) {
			r.opaque = mergeField(r.opaque, "content", []any{content})
		} else {
			r.readContent(cmp.Or(content["text"], content["refusal"]))
		}
	}
}

func (r *chatReader) begun() bool {
	return r.written.Len() > 0 || len(r.calls) > 0 || len(r.opaque) > 0
}

func (r *chatReader) ended() bool { return r.finish != "" }

func (r *chatReader) reply() *api.ModelReply {
	thinking, text := splitThinking(r.written.String())
	if thinking != "" {
		r.opaque = mergeObjects(r.opaque, object{"content": thinking})
	}
	return &api.ModelReply{Text: text, Calls: r.calls.result(), Opaque: store(r.opaque), FinishReason: r.finish, Usage: r.usage}
}

package gemini

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"google.golang.org/genai"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/model/fields"
	"callyard.dev/callyard/orchestration/internal/model/transport"
)

// reader builds a reply from a response, or from a stream of them.
type reader struct {
	listener model.Listener
	parts    []model.Part
	// text has come since the last of the parts, with no signature.
	text   strings.Builder
	calls  int
	finish string
	usage  api.Usage
}

type response struct {
	Candidates []struct {
		Content struct {
			Parts []map[string]json.RawMessage
		}
		FinishReason genai.FinishReason
	}
	PromptFeedback genai.GenerateContentResponsePromptFeedback
	UsageMetadata  genai.GenerateContentResponseUsageMetadata
}

// finishReasons gives some the names that they have in the other formats.
var finishReasons = map[genai.FinishReason]string{
	genai.FinishReasonMaxTokens: "length", genai.FinishReasonContinuation: "length",
	genai.FinishReasonLanguage: "content_filter: language", genai.FinishReasonModelArmor: "content_filter: model_armor",
	genai.FinishReasonEscalation: "content_filter: escalation", genai.FinishReasonPupLimitedDisabled: "content_filter: pup_limited_disabled",
}

func (r *reader) read(frame []byte) error {
	var chunk response
	if json.Unmarshal(frame, &chunk) != nil {
		return transport.NoReply(frame)
	}
	if used := chunk.UsageMetadata; used.PromptTokenCount > 0 {
		// Gemini's count of the input has what was cached, and that of the output lacks the thoughts.
		r.usage = api.Usage{
			InputTokens: int64(used.PromptTokenCount) + int64(used.ToolUsePromptTokenCount), CachedInputTokens: int64(used.CachedContentTokenCount),
			OutputTokens: int64(used.CandidatesTokenCount) + int64(used.ThoughtsTokenCount), ReasoningTokens: int64(used.ThoughtsTokenCount),
		}
	}
	if blocked := chunk.PromptFeedback.BlockReason; blocked != "" {
		r.finish = "content_filter: " + strings.ToLower(string(blocked))
	}
	for _, candidate := range chunk.Candidates[:min(1, len(chunk.Candidates))] {
		for _, part := range candidate.Content.Parts {
			if err := r.readPart(part); err != nil {
				return err
			}
		}
		switch reason := candidate.FinishReason; reason {
		case "", genai.FinishReasonUnspecified:
		case genai.FinishReasonMissingThoughtSignature:
			return model.Refusal{Status: http.StatusBadRequest, Body: []byte(reason)}
		default:
			r.finish = cmp.Or(finishReasons[reason], strings.ToLower(string(reason)))
		}
	}
	// A call comes whole, so after a text the model may be silent for as long as it writes one.
	r.listener.OnProgress(false)
	return nil
}

func (r *reader) readPart(part map[string]json.RawMessage) error {
	text := fields.Text(part["text"])
	switch {
	case fields.Present(part["functionCall"]):
		return r.readCall(part)
	case string(part["thought"]) == "true":
		// A summary of its thoughts is of no use to the model without a signature.
		if fields.Present(part["thoughtSignature"]) {
			r.add(model.Part{Own: jsonx.Must(part)})
		}
		return nil
	case fields.Present(part["thoughtSignature"]):
		// A signed text must not be joined with another.
		r.add(model.Part{Text: text, Own: jsonx.Must(object{"text": "", "thoughtSignature": part["thoughtSignature"]})})
	default:
		r.text.WriteString(text)
	}
	if text != "" {
		r.listener.OnText(text)
	}
	return nil
}

func (r *reader) readCall(part map[string]json.RawMessage) error {
	var call struct {
		ID, Name string
		Args     json.RawMessage
	}
	if json.Unmarshal(part["functionCall"], &call) != nil {
		return transport.NoReply(part["functionCall"])
	}
	made := &api.ModelCall{ProviderID: call.ID, Tool: call.Name, Arguments: model.JoinArguments([]string{fields.Text(call.Args)})}
	if signature := part["thoughtSignature"]; fields.Present(signature) {
		made.Opaque = fields.Store(object{"thoughtSignature": signature})
	}
	r.add(model.Part{Call: made})
	if r.calls++; r.calls > model.MaxCalls {
		r.finish = "stop"
		return transport.ErrEnough
	}
	return nil
}

func (r *reader) add(parts ...model.Part) {
	if r.text.Len() > 0 {
		r.parts = append(r.parts, model.Part{Text: r.text.String()})
		r.text.Reset()
	}
	r.parts = append(r.parts, parts...)
}

func (r *reader) reply() (*api.ModelReply, error) {
	if r.finish == "" {
		return nil, io.ErrUnexpectedEOF
	}
	r.add()
	reply := model.ReplyOf(r.parts, "")
	if reply.FinishReason, reply.Usage = r.finish, r.usage; r.finish == "stop" && r.calls > 0 {
		reply.FinishReason = "tool_calls"
	}
	return reply, nil
}

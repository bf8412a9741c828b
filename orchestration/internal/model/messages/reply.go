package messages

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"

	anthropic "github.com/anthropics/anthropic-sdk-go/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/model/fields"
	"callyard.dev/callyard/orchestration/internal/model/transport"
)

// reader builds a reply from a message, or from the events that lead to one.
// The SDK's accumulator would turn arguments that were cut off into {}, which a tool may take.
type reader struct {
	listener model.Listener
	blocks   []*block
	byIndex  map[int64]*block
	// open is the type of the block that has begun and not ended.
	open   string
	calls  int
	finish string
	usage  counts
}

// block is a content block, with what its deltas have added.
type block struct {
	kind, id, name string
	began          json.RawMessage
	// content is its text, its thinking or its arguments.
	content, signature strings.Builder
}

type counts struct{ uncached, read, written, output, thinking int64 }

// finishReasons gives the common ones the names that they have in the other formats.
var finishReasons = map[anthropic.StopReason]string{
	anthropic.StopReasonEndTurn: "stop", anthropic.StopReasonStopSequence: "stop",
	anthropic.StopReasonToolUse: "tool_calls", anthropic.StopReasonMaxTokens: "length",
}

func (r *reader) read(frame []byte) error {
	var event anthropic.MessageStreamEventUnion
	if json.Unmarshal(frame, &event) != nil {
		return transport.NoReply(frame)
	}
	switch event.Type {
	case "message", "":
		return r.readWhole(frame)
	case "message_start":
		r.count(event.Message.Usage)
	case "content_block_start":
		r.open = event.ContentBlock.Type
		if err := r.begin(event.Index, []byte(event.ContentBlock.RawJSON())); err != nil {
			return err
		}
	case "content_block_delta":
		if r.byIndex[event.Index] == nil {
			return transport.NoReply(frame)
		}
		r.add(r.byIndex[event.Index], event.Delta.Text+event.Delta.Thinking+event.Delta.PartialJSON, event.Delta.Signature)
	case "content_block_stop":
		r.open = ""
	case "message_delta":
		used := event.Usage
		r.count(anthropic.Usage{
			InputTokens: used.InputTokens, CacheReadInputTokens: used.CacheReadInputTokens, CacheCreationInputTokens: used.CacheCreationInputTokens,
			OutputTokens: used.OutputTokens, OutputTokensDetails: used.OutputTokensDetails,
		})
		r.end(event.Delta.StopReason, event.Delta.StopDetails)
	case "message_stop":
		r.finish = cmp.Or(r.finish, "stop")
		return transport.ErrEnough
	case "ping":
		// Hidden thinking and a long argument bring nothing but pings. At any other time they are no progress.
		if r.open == "" || r.open == "text" {
			return nil
		}
	}
	r.listener.OnProgress(r.open == "text")
	return nil
}

func (r *reader) readWhole(frame []byte) error {
	var whole anthropic.Message
	if json.Unmarshal(frame, &whole) != nil || !whole.JSON.Content.Valid() {
		return transport.NoReply(frame)
	}
	r.count(whole.Usage)
	r.end(cmp.Or(whole.StopReason, anthropic.StopReasonEndTurn), whole.StopDetails)
	for i, content := range whole.Content {
		if err := r.begin(int64(i), []byte(content.RawJSON())); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) begin(index int64, began []byte) error {
	var content struct{ Type, ID, Name, Text, Thinking, Signature string }
	if json.Unmarshal(began, &content) != nil {
		return transport.NoReply(began)
	}
	b := &block{kind: content.Type, id: content.ID, name: content.Name, began: began}
	r.blocks, r.byIndex[index] = append(r.blocks, b), b
	r.add(b, content.Text+content.Thinking, content.Signature)
	if b.kind == "tool_use" {
		r.calls++
	}
	if r.calls > model.MaxCalls {
		r.finish = "tool_calls"
		return transport.ErrEnough
	}
	return nil
}

func (r *reader) add(b *block, content, signature string) {
	b.content.WriteString(content)
	b.signature.WriteString(signature)
	if b.kind == "text" && content != "" {
		r.listener.OnText(content)
	}
}

// count takes counts that are each a total so far, or absent.
func (r *reader) count(used anthropic.Usage) {
	r.usage = counts{
		cmp.Or(used.InputTokens, r.usage.uncached), cmp.Or(used.CacheReadInputTokens, r.usage.read), cmp.Or(used.CacheCreationInputTokens, r.usage.written),
		cmp.Or(used.OutputTokens, r.usage.output), cmp.Or(used.OutputTokensDetails.ThinkingTokens, r.usage.thinking),
	}
}

func (r *reader) end(reason anthropic.StopReason, details anthropic.RefusalStopDetails) {
	r.finish = cmp.Or(finishReasons[reason], string(reason), r.finish)
	if reason == anthropic.StopReasonRefusal && details.Category != "" {
		r.finish += ": " + string(details.Category)
	}
}

func (r *reader) reply(prefix string) (*api.ModelReply, error) {
	if r.finish == "" {
		return nil, io.ErrUnexpectedEOF
	}
	var parts []model.Part
	for _, b := range r.blocks {
		// Thinking that was cut off has no signature, and would be refused.
		if b.kind != "thinking" || b.signature.Len() > 0 || !model.IsCutReason(r.finish) {
			parts = append(parts, b.part())
		}
	}
	reply := model.ReplyOf(parts, prefix)
	reply.FinishReason, reply.Usage = r.finish, api.Usage{
		// Anthropic's count of the input leaves out what the cache has read or written.
		InputTokens: r.usage.uncached + r.usage.read + r.usage.written, CachedInputTokens: r.usage.read, CacheWriteTokens: r.usage.written,
		OutputTokens: r.usage.output, ReasoningTokens: r.usage.thinking,
	}
	return reply, nil
}

func (b *block) part() model.Part {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(b.began, &members) // begin has read it
	switch b.kind {
	case "text":
		return model.Part{Text: b.content.String()}
	case "tool_use":
		arguments := cmp.Or(b.content.String(), fields.Text(members["input"]))
		return model.Part{Call: &api.ModelCall{ProviderID: b.id, Tool: b.name, Arguments: model.JoinArguments([]string{arguments})}}
	case "thinking":
		members["thinking"], members["signature"] = jsonx.Must(b.content.String()), jsonx.Must(b.signature.String())
		return model.Part{Own: jsonx.Must(members)}
	}
	return model.Part{Own: b.began}
}

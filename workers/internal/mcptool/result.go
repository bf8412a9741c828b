package mcptool

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/failurecodes"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/files"
)

type callResult struct {
	Content           content
	StructuredContent json.RawMessage
	// ToolResult is where the protocol's first version had the result.
	ToolResult json.RawMessage
	IsError    bool
	ResultType string
}

// result turns a server's answer into what the model reads.
func (s *server) result(ctx context.Context, tool Tool, raw json.RawMessage) (json.RawMessage, error) {
	var result callResult
	if err := json.Unmarshal(raw, &result); err != nil {
		return nil, &engine.Verdict{Outcome: contracts.Unknown, Message: "The MCP server's result is malformed: " + s.explain(err)}
	}
	if result.ResultType != "" && result.ResultType != "complete" {
		return nil, new(wantsMore)
	}
	if !result.IsError && result.Content.size > maxContentBytes {
		return nil, &engine.Verdict{Outcome: contracts.Succeeded, DroppedBytes: len(raw)}
	}
	text, structured := result.parts(func(b block) string {
		file, isFile := b.file()
		if !isFile || result.IsError {
			return notShown
		}
		return files.Of(ctx).Attach(s.secrets.File(file))
	})
	if !result.IsError {
		return s.secrets.Value(withText(structured, text)), nil
	}
	message := s.secrets.Hide(cmp.Or(lines(text, structured), "The tool failed, and did not say why."))
	if !tool.errorsAreFailures() {
		return nil, &engine.Verdict{Outcome: contracts.Unknown, Message: "The MCP server reported an error: " + message}
	}
	return nil, &engine.Verdict{Outcome: contracts.Failed, Message: message, OnlyThisAttempt: true}
}

// parts returns the structured content, and all that the blocks add to it. standIn gives the text for a block's binary data.
func (r callResult) parts(standIn func(block) string) (text, structured string) {
	texts := r.Content.texts
	notes, binary := r.Content.describe(standIn)
	if value := cmp.Or(valueText(r.StructuredContent), valueText(r.ToolResult)); value != "" {
		texts, structured = withoutRepeats(texts, json.RawMessage(value)), withoutBinary(value, binary)
	}
	return lines(strings.Join(texts, "\n"), strings.Join(notes, "\n")), structured
}

// valueText returns a member's compact JSON, or "" if it is absent or null.
func valueText(member json.RawMessage) string {
	if member == nil || string(member) == "null" {
		return ""
	}
	return string(jsonx.FromOutput(member))
}

// errorsAreFailures reports whether an error from the tool itself says that it has changed nothing.
func (t Tool) errorsAreFailures() bool {
	return t.Effect == contracts.Read || t.FailureCodes.Has(failurecodes.IsError, true)
}

package mcpapi

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/rejoin"
)

const (
	// maxBatch bounds the messages that the SDK works on at once. Only the protocol's oldest versions have batches.
	maxBatch = 16
	// maxDepth has room for any arguments. The SDK's time to decode _meta grows with its size times its depth.
	maxDepth = 100
)

// envelope is what the SDK does not pass on of a message. It knows no tasks, and with no session it has nothing to match
// a cancellation or a response with.
type envelope struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		RequestID      json.RawMessage        `json:"requestId"`
		Task           *struct{}              `json:"task"`
		InputResponses map[string]reply       `json:"inputResponses"`
		Capabilities   mcp.ClientCapabilities `json:"capabilities"`
		Meta           struct {
			Capabilities mcp.ClientCapabilities `json:"io.modelcontextprotocol/clientCapabilities"`
		} `json:"_meta"`
	} `json:"params"`
	Result reply `json:"result"`
}

// readEnvelope leaves it to the SDK to refuse what is malformed.
func (h *httpRequest) readEnvelope(r *http.Request) (err error) {
	if httpkit.HasMoreItems(h.Body, maxBatch) {
		return contracts.Errorf(contracts.TooLarge, "a batch may have %d messages", maxBatch)
	}
	if jsonx.NestsDeeper(h.Body, maxDepth) {
		return contracts.Errorf(contracts.TooLarge, "a message may nest %d levels deep", maxDepth)
	}
	message := &h.message
	_ = json.Unmarshal(h.Body, message)
	if h.client, err = clientOf(r, message.Params.Meta.Capabilities); err != nil {
		return err
	}
	h.waiter = rejoin.Waiter{Caller: h.Caller, Request: string(message.ID)}
	var answered string
	switch {
	case message.Method == "initialize":
		h.startSession(message.Params.Capabilities)
	case message.Method == "notifications/cancelled" && message.Params.RequestID != nil:
		return h.Rejoin.GiveUp(h.ctx, rejoin.Waiter{Caller: h.Caller, Request: string(message.Params.RequestID)})
	case message.Method == "" && json.Unmarshal(message.ID, &answered) == nil:
		// A client may hang up as soon as it has sent its reply.
		return h.takeResponse(context.WithoutCancel(h.ctx), answered, message.Result)
	}
	return nil
}

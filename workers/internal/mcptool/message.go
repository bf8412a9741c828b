package mcptool

import (
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
)

const (
	// maxMessageBytes leaves room for the largest result to come escaped, and both as text and structured.
	maxMessageBytes = 4 * contracts.MaxResultBytes
	// maxValues bounds what is decoded into a tree.
	maxValues = 1_000_000
)

var (
	errTooLarge      = errors.New("the server sent a message of more than 64 MiB")
	errTooManyValues = errors.New("the server sent a message of more than a million values")
)

// listener gets each request and notification of a server's before the SDK does, with the
// exchange in whose HTTP response it has come. On any other stream, that is an empty one.
type listener func(*jsonrpc.Request, *exchange)

// receive notes a message if it is the exchange's answer, and returns what the SDK is to see in its place, if anything.
// The SDK would make a tree of a call's result, which nobody reads, so it gets an empty one.
func (e *exchange) receive(message jsonrpc.Message, text []byte, hear listener) (standIn *jsonrpc.Response, err error) {
	answer, isAnswer := message.(*jsonrpc.Response)
	if isAnswer && e.call && answer.Error == nil {
		standIn = &jsonrpc.Response{ID: answer.ID, Result: json.RawMessage(`{"content":[]}`)}
	} else if jsonx.CountValues(text) > maxValues {
		return nil, errTooManyValues
	}
	if request, ok := message.(*jsonrpc.Request); ok {
		hear(request, e)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if isAnswer && e.answer == nil {
		e.answer = answer
	}
	return standIn, nil
}

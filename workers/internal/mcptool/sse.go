package mcptool

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sse is the transport of the revision 2024-11-05. Each message is a POST, and every answer comes on one stream of events.
type sse struct {
	mcp.Connection
	transport mcp.SSEClientTransport
	awaited   *awaited
}

func (s *sse) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	if s.Connection, err = s.transport.Connect(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *sse) Write(ctx context.Context, message jsonrpc.Message) error {
	return s.Connection.Write(s.awaited.add(ctx, message).in(ctx), message)
}

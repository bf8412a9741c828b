package mcptool

import (
	"cmp"
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// awaited pairs answers with their exchanges, on a transport where all come on one stream.
type awaited struct{ byID sync.Map }

// add returns the exchange of a message that is about to be sent.
func (a *awaited) add(ctx context.Context, message jsonrpc.Message) *exchange {
	e := &exchange{}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		e = cmp.Or(exchangeOf(ctx), e)
		a.byID.Store(request.ID, e)
		context.AfterFunc(ctx, func() { a.byID.Delete(request.ID) })
	}
	return e
}

// exchangeFor returns the exchange that a message answers. A late answer is taken for a call's, since nobody reads it.
func (a *awaited) exchangeFor(message jsonrpc.Message) *exchange {
	answer, ok := message.(*jsonrpc.Response)
	if !ok {
		return &exchange{}
	}
	if e, found := a.byID.LoadAndDelete(answer.ID); found {
		return e.(*exchange)
	}
	return &exchange{call: true}
}

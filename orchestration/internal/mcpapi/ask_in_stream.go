package mcpapi

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// Before the stateless revision, an elicitation is a request in the call's stream, and its reply is another POST, which
// may reach another replica. So its id names the task and the request, whoever gets the reply casts the vote,
// and the stream learns of it from the record.

// dialog is the id of such an elicitation.
func dialog(r api.Request, unique string) string { return r.Task + "." + r.ID + "." + unique }

var dialogID = regexp.MustCompile(`^(\w{1,64})\.(\w{1,64})\.\w{1,64}$`)

// callInStream asks one thing at a time. A dialog that outlasts the wait stays open, and its reply still counts.
func (h *httpRequest) callInStream(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
	id, err := h.taskFor(ctx, request.Params)
	if err != nil {
		return nil, err
	}
	var asked api.Request
	unique := rand.Text()
	// A client may show that it waits for a page until it is told otherwise.
	var pages []api.Request
	now, err := h.watch(ctx, request, id, h.Wait, func(ctx context.Context, now snapshot) (bool, error) {
		if now.waitsFor(asked.ID) {
			return h.Rejoin.HasMark(ctx, id, leftOpenMark+dialog(asked, unique))
		}
		possible := h.elicitations(now.open)
		next := slices.IndexFunc(now.open, func(r api.Request) bool { return possible[r.ID] != nil })
		if next < 0 {
			return true, nil
		}
		if asked = now.open[next]; asked.Kind == api.KindConnection {
			pages = append(pages, asked)
		}
		return h.elicit(dialog(asked, unique), possible[asked.ID].(*mcp.ElicitParams)) != nil, nil
	})
	if err != nil {
		return nil, err
	}
	for _, page := range pages {
		if !now.waitsFor(page.ID) {
			_ = request.Session.NotifyElicitationComplete(ctx, &mcp.ElicitationCompleteParams{ElicitationID: dialog(page, unique)})
		}
	}
	return h.answer(ctx, now)
}

// elicit writes to the stream itself, since the SDK makes no requests without a session of its own.
func (h *httpRequest) elicit(id string, params *mcp.ElicitParams) error {
	if params.Mode == "url" {
		params.ElicitationID = id
	}
	message := jsonx.Must(map[string]any{"jsonrpc": "2.0", "id": id, "method": "elicitation/create", "params": params})
	_, err := fmt.Fprintf(h.writer, "event: message\ndata: %s\n\n", message)
	return err
}

// takeResponse takes a client's error as it takes a dialog that was closed. Like the SDK, it ignores a response to nothing.
func (h *httpRequest) takeResponse(ctx context.Context, id string, in reply) error {
	parts := dialogID.FindStringSubmatch(id)
	if parts == nil {
		return nil
	}
	task, request := parts[1], parts[2]
	if err := h.Rejoin.CheckHandle(ctx, h.Caller, task); errors.Is(err, contracts.NotFound) {
		return nil
	} else if err != nil {
		return err
	}
	open, err := h.openRequests(ctx, task)
	at := slices.IndexFunc(open, func(r api.Request) bool { return r.ID == request })
	if at < 0 {
		return err
	}
	did, err := h.take(ctx, open[at], in)
	if did == dismissed {
		_, unmarked := h.Rejoin.Mark(ctx, task, leftOpenMark+id)
		err = errors.Join(err, unmarked)
	}
	return err
}

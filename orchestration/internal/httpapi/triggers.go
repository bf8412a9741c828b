package httpapi

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/textproto"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/task"
)

// maxDeliveryBytes is above what senders send, but for GitHub's largest pushes.
const maxDeliveryBytes = 5 << 20

type deliveryKey struct{}

type delivery struct {
	header textproto.MIMEHeader
	body   []byte
}

func (s *server) triggerRoutes() {
	route(s, access.ReadDefinitions, huma.Operation{OperationID: "list-triggers", Method: http.MethodGet, Path: "/v1/triggers",
		Summary: "List the triggers, with their last and next runs and their errors"},
		func(ctx context.Context, _ *struct{}) (api.List[api.Trigger], error) {
			return listOf(s.Query.Triggers(ctx))
		})
	route(s, access.Configure, huma.Operation{OperationID: "fire-trigger", Method: http.MethodPost, Path: "/v1/triggers/{name}/runs",
		Summary: "Run a trigger by hand"},
		func(ctx context.Context, in *struct {
			Name           string `path:"name"`
			IdempotencyKey string `header:"Idempotency-Key" maxLength:"256"`
			Body           *api.Fire
		}) (api.Fired, error) {
			caller := task.Caller{Principal: callerOf(ctx).Principal, IdempotencyKey: in.IdempotencyKey}
			return s.Tasks.Fire(ctx, caller, in.Name, *cmp.Or(in.Body, &api.Fire{}))
		})
	keyless(s, readDelivery, huma.Operation{OperationID: "deliver-webhook", Method: http.MethodPost, Path: "/v1/triggers/{name}",
		Summary:     "Take a webhook",
		Description: "The body and the headers are the sender's own, with its signature. The answer comes once the task is committed."},
		func(ctx context.Context, in *struct {
			Name string `path:"name"`
		}) (api.Fired, error) {
			d := ctx.Value(deliveryKey{}).(delivery)
			return s.Tasks.Deliver(ctx, in.Name, d.header, d.body)
		})
}

// readDelivery keeps the bytes as they came, since those are what is signed.
func readDelivery(ctx huma.Context) (huma.Context, error) {
	r, w := humago.Unwrap(ctx)
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxDeliveryBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, contracts.Errorf(contracts.TooLarge, "a delivery may have %d bytes", maxDeliveryBytes)
	} else if err != nil {
		return nil, contracts.Errorf(contracts.Invalid, "the body did not arrive whole")
	}
	dropQuery(ctx)
	return huma.WithValue(ctx, deliveryKey{}, delivery{textproto.MIMEHeader(r.Header), body}), nil
}

// dropQuery is for the routes that other services call, some of which add a query of their own.
func dropQuery(ctx huma.Context) {
	r, _ := humago.Unwrap(ctx)
	r.URL.RawQuery = ""
}

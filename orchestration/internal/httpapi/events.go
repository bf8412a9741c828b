package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/query"
)

const eventStream = "text/event-stream"

type eventsInput struct {
	TaskID
	Cursor      int64  `query:"cursor" minimum:"0" doc:"Only events after this seq."`
	Limit       int    `query:"limit" default:"1000" minimum:"1" maximum:"1000"`
	View        string `query:"view" enum:"all,chat" doc:"chat gives only what an end user may see."`
	Accept      string `header:"Accept"`
	LastEventID string `header:"Last-Event-ID" pattern:"^[0-9]{0,18}$" doc:"The seq after which a stream resumes."`
}

func (s *server) eventRoutes() {
	schemas := s.api.OpenAPI().Components.Schemas
	list := schemas.Schema(reflect.TypeFor[api.List[api.Event]](), true, "")
	describeEvents(schemas)
	register(s, access.ReadTasks, huma.Operation{
		OperationID: "list-events", Method: http.MethodGet, Path: "/v1/tasks/{id}/events",
		Summary: "List a task's events, or follow them with Accept: text/event-stream", Metadata: orEvaluator,
		Responses: map[string]*huma.Response{
			"200": {Description: "The events.", Content: map[string]*huma.MediaType{
				"application/json": {Schema: list}, eventStream: {Schema: &huma.Schema{Type: huma.TypeString}},
			}},
			"default": s.problemResponse(),
		},
	}, s.events)
}

// describeEvents ties each type of event to the schema of its data.
func describeEvents(schemas huma.Registry) {
	event := schemas.Schema(reflect.TypeFor[api.Event](), false, "")
	for _, data := range api.EventTypes() {
		event.OneOf = append(event.OneOf, &huma.Schema{Title: data.EventType(), Properties: map[string]*huma.Schema{
			"type": {Type: huma.TypeString, Enum: []any{data.EventType()}},
			"data": schemas.Schema(reflect.TypeOf(data), true, ""),
		}})
	}
	// These are empty once the task has been erased.
	schemas.Map()["ModelRequest"].Properties["tools"].Nullable = true
	role := schemas.Map()["History"].Properties["role"]
	role.Enum = append(role.Enum, "")
}

func (s *server) events(ctx context.Context, in *eventsInput) (*huma.StreamResponse, error) {
	if err := s.reachable(ctx, in.ID); err != nil {
		return nil, err
	}
	resumed, _ := strconv.ParseInt(in.LastEventID, 10, 64) // an empty one is 0
	filter := query.EventFilter{Task: in.ID, After: max(in.Cursor, resumed), Chat: in.View == "chat" || byEndUser(ctx)}
	if strings.Contains(in.Accept, eventStream) {
		return &huma.StreamResponse{Body: func(c huma.Context) { s.stream(c, filter) }}, nil
	}
	list, err := s.Query.Events(ctx, filter, in.Limit)
	return &huma.StreamResponse{Body: func(c huma.Context) {
		c.SetHeader("Content-Type", "application/json")
		c.SetStatus(http.StatusOK)
		_ = writeJSON(c.BodyWriter(), list)
	}}, err
}

// stream stays open after the task has ended, since a later message continues it.
func (s *server) stream(c huma.Context, filter query.EventFilter) {
	_, w := humago.Unwrap(c)
	stream := httpkit.NewStream(w)
	c.SetStatus(http.StatusOK)
	// However the stream ends, the client resumes it with Last-Event-ID.
	_ = s.Query.Follow(c.Context(), filter, func(events []api.Event) error {
		var frames strings.Builder
		for _, event := range events {
			if event.Seq > 0 {
				fmt.Fprintf(&frames, "id: %d\n", event.Seq)
			}
			fmt.Fprintf(&frames, "event: %s\ndata: %s\n\n", event.Type, jsonx.Must(event))
		}
		return stream.Send(frames.String())
	})
}

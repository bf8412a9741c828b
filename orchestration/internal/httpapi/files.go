package httpapi

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/filestore"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/task"
)

const filesPath = "/v1/files"

func (s *server) fileRoutes() {
	bytes := map[string]*huma.MediaType{"*/*": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
	route(s, access.Submit, huma.Operation{OperationID: "upload-file", Method: http.MethodPost, Path: filesPath,
		Summary: "Store a file for a message or a call", Metadata: orEvaluator, DefaultStatus: http.StatusCreated,
		Description: "The body is the file's bytes, 32 MiB at most, with their Content-Type. A file that no task takes within a day is removed.",
	}, s.uploadFile)
	s.api.OpenAPI().Paths[filesPath].Post.RequestBody = &huma.RequestBody{Required: true, Content: bytes}

	register(s, access.ReadTasks, huma.Operation{OperationID: "get-file", Method: http.MethodGet, Path: filesPath + "/{id}",
		Summary: "Get the bytes of a file", Metadata: map[string]any{neededRights: []access.Right{access.ReadRequests, access.Evaluate}},
		Responses: map[string]*huma.Response{
			"200": {Description: "The bytes, as an attachment.", Content: bytes}, "default": s.problemResponse(),
		},
	}, s.getFile)
}

// upload takes its body past huma, which would read all of it into memory.
type upload struct {
	Tenanted
	Name string `query:"name" maxLength:"255" example:"shoe.jpg"`

	contentType string
	size        int64
	content     io.Reader
}

func (u *upload) Resolve(ctx huma.Context) []error {
	r, w := humago.Unwrap(ctx)
	u.contentType, u.size, u.content = r.Header.Get("Content-Type"), r.ContentLength, httpkit.Body(w, r)
	return nil
}

func (s *server) uploadFile(ctx context.Context, in *upload) (contracts.File, error) {
	if in.size > contracts.MaxFileBytes {
		return contracts.File{}, filestore.ErrTooLarge
	}
	return s.Tasks.UploadFile(ctx, task.Caller{Principal: callerOf(ctx).Principal}, in.Name, in.contentType, in.content)
}

func (s *server) getFile(ctx context.Context, in *struct {
	ID string `path:"id"`
}) (*huma.StreamResponse, error) {
	file, content, err := s.Query.OpenFile(ctx, callerOf(ctx).Principal, in.ID)
	return &huma.StreamResponse{Body: func(c huma.Context) {
		_, w := humago.Unwrap(c)
		httpkit.ServeFile(w, file, content)
	}}, err
}

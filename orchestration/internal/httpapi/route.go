package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/query"
)

// body is an answer in JSON.
type body[T any] struct{ Body T }

// route registers an operation that needs the given right, and answers in JSON.
func route[In, Out any](s *server, right access.Right, op huma.Operation, handle func(context.Context, *In) (Out, error)) {
	register(s, right, op, func(ctx context.Context, in *In) (*body[Out], error) {
		out, err := handle(ctx, in)
		if err == nil && byEndUser(ctx) {
			out, err = query.InChatView(out)
		}
		return &body[Out]{out}, err
	})
}

// keyless is [route] for a sender who has no key. admit runs before the body is read.
func keyless[In, Out any](s *server, admit ownCheck, op huma.Operation, handle func(context.Context, *In) (Out, error)) {
	op.Security, op.Metadata = []map[string][]string{}, map[string]any{checkedBy: admit}
	route(s, "", op, handle)
}

func register[In, Out any](s *server, right access.Right, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	others, _ := op.Metadata[neededRights].([]access.Right)
	op.Metadata = map[string]any{neededRights: append([]access.Right{right}, others...), checkedBy: op.Metadata[checkedBy]}
	op.MaxBodyBytes, op.BodyReadTimeout = cmp.Or(op.MaxBodyBytes, httpkit.MaxBodyBytes), httpkit.BodyTimeout
	op.SkipValidateBody = true // validBody has done it
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		ctx, err := confinedBy(ctx, in)
		if err != nil {
			return nil, asProblem(ctx, err)
		}
		out, err := handle(ctx, in)
		if err != nil {
			return nil, asProblem(ctx, err)
		}
		return out, nil
	})
}

// Paging are the parameters of every list.
type Paging struct {
	Cursor string `query:"cursor" doc:"The next of the previous page."`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

func (p Paging) page() query.Page { return query.Page{Cursor: p.Cursor, Limit: p.Limit} }

func writeJSON(w io.Writer, v any) error {
	body, err := jsonx.Marshal(v)
	if err == nil {
		_, err = w.Write(append(body, '\n'))
	}
	return err
}

func readJSON(body []byte, v any) error {
	if !utf8.Valid(body) {
		return errors.New("the body is not UTF-8")
	}
	var whole json.RawMessage
	err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), &whole)
	if err == nil {
		err = jsonx.Unmarshal(whole, v)
	}
	if err != nil {
		return fmt.Errorf("malformed JSON: %w", err)
	}
	return nil
}

package mcptool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/workers/internal/engine"
)

// maxListed bounds the tools of a list, and its pages. Those together may be as large as one message.
const maxListed = 10_000

var errLongList = fmt.Errorf("its list has more than %d tools or pages, 64 MiB or a million values", maxListed)

type page struct {
	Tools      []json.RawMessage `json:"tools"`
	NextCursor string            `json:"nextCursor"`

	bytes, values int
}

func (s *session) page(ctx context.Context, params *mcp.ListToolsParams) (p page, err error) {
	var e exchange
	_, err = s.ListTools(e.in(ctx), params)
	if answer, head := e.recorded(); head.unauthorized() {
		err = &refusedRequest{head, err}
	} else if answer != nil && answer.Error == nil {
		err = json.Unmarshal(answer.Result, &p)
		p.bytes, p.values = len(answer.Result), jsonx.CountValues(answer.Result)
	}
	return p, err
}

func (s *session) list(ctx context.Context) (tools []json.RawMessage, err error) {
	ctx, cancel := context.WithTimeout(ctx, listEvery)
	defer cancel()
	seen := map[string]bool{}
	var bytes, values int
	for cursor := ""; !seen[cursor]; {
		seen[cursor] = true
		p, err := s.page(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		bytes, values = bytes+p.bytes, values+p.values
		if len(tools)+len(p.Tools) > maxListed || len(seen) > maxListed || bytes > maxMessageBytes || values > maxValues {
			return nil, errLongList
		}
		if tools, cursor = append(tools, p.Tools...), p.NextCursor; cursor == "" {
			return tools, nil
		}
	}
	return nil, errors.New("its list repeats a cursor")
}

// refresh reports the server's tools, if they have changed.
func (s *server) refresh(ctx context.Context, session *session) error {
	listed, err := session.list(ctx)
	if err != nil {
		return s.orUnauthorized(err)
	}
	sum := sha256.Sum256(jsonx.Must(listed))
	if sum == s.listed {
		return nil
	}
	s.listed = sum
	var offered []contracts.Tool
	byName := map[string]Tool{}
	for _, raw := range listed {
		definition, err := s.definition(raw)
		if _, twice := byName[definition.Name]; err == nil && twice {
			err = fmt.Errorf("the server lists two tools named %q", definition.Name)
		}
		if err != nil {
			s.skip(definition.Name, err)
			continue
		}
		offered, byName[definition.Name] = append(offered, definition.Tool), definition
	}
	var tools []engine.Tool
	chosen := s.adapt(offered)
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		adapted := chosen[name]
		adapted.checksResult = byName[name].checksResult
		tool := s.config.asking(engine.NewTool(adapted.Tool, s.handler(name, adapted)))
		if _, err := tool.Definition(); err != nil {
			s.skip(name, err)
			continue
		}
		tools = append(tools, tool)
	}
	s.update(tools, nil)
	return nil
}

func (s *server) skip(name string, reason error) {
	slog.Warn("skipping a tool", "server", s.config.String(), "tool", name, "reason", s.explain(reason))
}

func (s *server) definition(raw json.RawMessage) (Tool, error) {
	var tool struct {
		Title, Description        string
		InputSchema, OutputSchema json.RawMessage
		Annotations               struct {
			Title                        string
			ReadOnlyHint, IdempotentHint bool
		}
	}
	err := json.Unmarshal(s.secrets.Value(string(raw)), &tool)
	// PHP writes an empty object as a list.
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field == "Annotations" && wrong.Value == "array" {
		err = nil
	}
	// The name goes back to the server, so it stays whole even if a weak password is part of it.
	var exact struct{ Name string }
	_ = json.Unmarshal(raw, &exact)
	effect := contracts.Write
	if s.config.Trusted && tool.Annotations.ReadOnlyHint {
		effect = contracts.Read
	} else if s.config.Trusted && tool.Annotations.IdempotentHint {
		effect = contracts.Idempotent
	}
	definition := contracts.Tool{
		Name: exact.Name, Description: cmp.Or(tool.Description, tool.Title, tool.Annotations.Title), Parameters: tool.InputSchema, Effect: effect,
	}
	return Tool{Tool: definition, checksResult: tool.OutputSchema != nil}, err
}

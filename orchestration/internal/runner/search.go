package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/toolsearch"
)

// search gives each of a reply's calls to find_tools what it has found.
func (r Runner) search(ctx context.Context, request round.Request, reply round.Reply) error {
	for i, p := range reply.Proposals {
		if p.Refusal != nil || p.Call.Tool != toolnames.FindTools || !p.Tool.BuiltIn() {
			continue
		}
		catalog, err := r.catalogOf(ctx, request)
		if err != nil {
			return err
		}
		var args struct{ Query string }
		_ = json.Unmarshal(p.Call.Arguments, &args) // they have been validated
		reply.Proposals[i].Call.Found = r.Search.Find(ctx, catalog, args.Query)
	}
	return nil
}

func (r Runner) catalogOf(ctx context.Context, request round.Request) (toolsearch.Catalog, error) {
	definitions, record := r.Committer.Catalog, r.Committer.Record.Reader
	inForce, err := definitions.InForce(ctx, record)
	if err != nil {
		return toolsearch.Catalog{}, err
	}
	own := request.Task.EvaluationOrZero().Tools
	var inline []*definition.Version
	for name, number := range own {
		version, err := definitions.Version(ctx, record, definition.Ref{Kind: definition.KindInlineTool, Name: name, Version: number})
		if err != nil {
			return toolsearch.Catalog{}, err
		} else if request.Agent.Tools.Match(name) {
			inline = append(inline, version)
		}
	}
	return toolsearch.Catalog{
		Generation: inForce.Generation, Key: fmt.Sprintf("%q %t %#v", request.Agent.Tools, request.MayNest(), own),
		List: func() []*definition.Version {
			return append(slices.DeleteFunc(request.Usable(inForce), func(v *definition.Version) bool { return own[v.Name] != 0 }), inline...)
		},
	}, nil
}

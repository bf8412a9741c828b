package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"callyard.dev/callyard/internal/glob"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/observability"
)

// Flags are the command line of every worker.
type Flags struct {
	Options `embed:""`
	Tool    []string `placeholder:"GLOB" help:"Serve only the tools that match. May be repeated."`
	List    bool     `help:"Print the tools as a JSON array, and exit."`
}

// Execute does what the flags say with the given tools.
func (f Flags) Execute(ctx context.Context, service string, tools []Tool) error {
	if err := check(tools); err != nil {
		return err
	}
	if f.Concurrency < 1 {
		return fmt.Errorf("--concurrency must be at least 1")
	}
	tools, err := f.chosen(tools)
	if err != nil {
		return err
	}
	if f.List {
		return list(tools)
	}
	flush, err := observability.Setup(ctx, service)
	if err != nil {
		return err
	}
	defer flush()
	return Serve(ctx, f.Options, tools)
}

func (f Flags) chosen(tools []Tool) ([]Tool, error) {
	if len(f.Tool) == 0 {
		return tools, nil
	}
	matches := func(pattern string, tool Tool) bool { return glob.Match(pattern, tool.definition.Name) }
	for _, glob := range f.Tool {
		if !slices.ContainsFunc(tools, func(tool Tool) bool { return matches(glob, tool) }) {
			return nil, fmt.Errorf("--tool %q matches no tool; --list shows them", glob)
		}
	}
	return slices.DeleteFunc(slices.Clone(tools), func(tool Tool) bool {
		return !slices.ContainsFunc(f.Tool, func(glob string) bool { return matches(glob, tool) })
	}), nil
}

func list(tools []Tool) error {
	definitions := make([]contracts.Tool, len(tools))
	for i, tool := range tools {
		definitions[i] = tool.definition.Tool
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(definitions)
}

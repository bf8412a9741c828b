package toolfile

import (
	"cmp"
	"log/slog"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/httptool"
	"callyard.dev/callyard/workers/internal/openapi"
)

var plainPrefix = regexp.MustCompile(`^[A-Za-z0-9_-]{0,32}$`)

type openAPISource struct {
	Spec   string `json:"spec"`
	Prefix string `json:"prefix"`
	openapi.Service

	Tags       []string `json:"tags"`
	Operations []string `json:"operations"`
	Exclude    []string `json:"exclude"`

	settings
	Overrides map[string]operationSettings `json:"overrides"`
}

type operationSettings struct {
	Name string        `json:"name"`
	Pick httptool.Pick `json:"pick"`
	settings
}

// openAPITools returns the tools of the specs that the worker's file names.
func openAPITools(source *configfile.File, name string, sources []openAPISource) (tools []engine.Tool) {
	for i, s := range sources {
		at := configfile.Path{"openapi", i}
		if s.Spec == "" {
			source.Faultf(at, "needs spec, the file that describes the API")
			continue
		}
		if !filepath.IsAbs(s.Spec) {
			s.Spec = filepath.Join(filepath.Dir(name), s.Spec)
		}
		tools = append(tools, s.tools(source, at)...)
		debug.FreeOSMemory() // a parsed spec is many times the size of its tools, and an idle worker seldom collects
	}
	return tools
}

func (s *openAPISource) tools(source *configfile.File, at configfile.Path) (tools []engine.Tool) {
	spec, err := openapi.Open(s.Spec, s.Prefix)
	if err != nil {
		source.Faultf(at.To("spec"), "%v", err)
		return nil
	}
	defer spec.Close()
	if s.check(source, at, spec); source.Err() != nil {
		return nil
	}
	named := map[string]bool{}
	for _, operation := range spec.Operations {
		if !s.chooses(operation) {
			continue
		}
		tool, err := s.tool(operation)
		if err != nil {
			slog.Warn("skipping an operation", "spec", s.Spec, "operation", operation.String(), "name", operation.Name, "reason", err)
			continue
		}
		definition, _ := tool.Definition()
		if named[definition.Name] {
			source.Faultf(at.To("overrides"), "two operations are named %q", definition.Name)
		}
		tools, named[definition.Name] = append(tools, tool.Lean()), true
	}
	if len(tools) == 0 {
		source.Faultf(at, "gives no tool: no operation is chosen that can be served")
	}
	return tools
}

// check finds the file's own mistakes, which must stop the worker rather than skip operations.
func (s *openAPISource) check(source *configfile.File, at configfile.Path, spec *openapi.Spec) {
	note := func(at configfile.Path, err error) {
		if err != nil {
			source.Faultf(at, "%v", err)
		}
	}
	used := func(at configfile.Path, pattern string, matches func(openapi.Operation, string) bool) {
		if !slices.ContainsFunc(spec.Operations, func(o openapi.Operation) bool { return matches(o, pattern) }) {
			source.Faultf(at, "%q matches no operation of the spec", pattern)
		}
	}
	valid := func(name string, given settings) error {
		_, err := schema.NewTool(given.over(contracts.Tool{Name: name}))
		return err
	}
	note(at, s.Check(spec))
	note(at, valid("any", s.settings))
	if !plainPrefix.MatchString(s.Prefix) {
		source.Faultf(at.To("prefix"), "is at most 32 letters, digits, _ and -")
	}
	if s.Description != "" {
		source.Faultf(at.To("description"), "would describe every operation alike; put it under overrides")
	}
	for i, tag := range s.Tags {
		used(at.To("tags", i), tag, hasTag)
	}
	for i, pattern := range s.Operations {
		used(at.To("operations", i), pattern, openapi.Operation.Matches)
	}
	for i, pattern := range s.Exclude {
		used(at.To("exclude", i), pattern, openapi.Operation.Matches)
	}
	for _, pattern := range slices.Sorted(maps.Keys(s.Overrides)) {
		at, override := at.To("overrides", pattern), s.Overrides[pattern]
		used(at, pattern, openapi.Operation.Matches)
		note(at, valid(cmp.Or(override.Name, "any"), override.settings))
		note(at, override.Pick.Check())
	}
}

func hasTag(o openapi.Operation, pattern string) bool {
	return slices.ContainsFunc(o.Tags, func(tag string) bool { return tag == pattern || glob.Match(pattern, tag) })
}

func (s *openAPISource) chooses(o openapi.Operation) bool {
	chosen := len(s.Tags)+len(s.Operations) == 0 || slices.ContainsFunc(s.Operations, o.Matches) ||
		slices.ContainsFunc(s.Tags, func(tag string) bool { return hasTag(o, tag) })
	return chosen && !slices.ContainsFunc(s.Exclude, o.Matches)
}

// tool applies the overrides from the general to the particular: globs by their length, and then exact names.
func (s *openAPISource) tool(o openapi.Operation) (engine.Tool, error) {
	patterns := slices.DeleteFunc(slices.Collect(maps.Keys(s.Overrides)), func(pattern string) bool { return !o.Matches(pattern) })
	exactness := func(pattern string) int {
		if strings.ContainsAny(pattern, "*?[") {
			return len(pattern)
		}
		return math.MaxInt
	}
	slices.SortFunc(patterns, func(a, b string) int { return cmp.Or(cmp.Compare(exactness(a), exactness(b)), cmp.Compare(a, b)) })
	var pick httptool.Pick
	for _, pattern := range patterns {
		if given := s.Overrides[pattern].Pick; given != nil {
			pick = given
		}
	}
	return s.Tool(o, pick, func(tool contracts.Tool) contracts.Tool {
		tool = s.over(tool)
		for _, pattern := range patterns {
			tool = s.Overrides[pattern].over(tool)
			tool.Name = cmp.Or(s.Overrides[pattern].Name, tool.Name)
		}
		return tool
	})
}

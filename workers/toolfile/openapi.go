package toolfile

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/httptool"
	"callyard.dev/callyard/workers/internal/openapi"
)

var plainPrefix = regexp.MustCompile(`^[A-Za-z0-9_-]{0,32}$`)

type openAPISource struct {
	Spec string `json:"spec" doc:"The file of the spec, or its http or https URL."`
	openapi.Service
	group
	Tags      []string                     `json:"tags"`
	Uploads   bool                         `json:"uploads" doc:"Choose the body that has files where an operation also takes another, such as JSON."`
	Overrides map[string]operationOverride `json:"overrides"`
}

type operationOverride struct {
	override
	Pick    httptool.Pick `json:"pick"`
	Uploads *bool         `json:"uploads"`
}

// openAPITools returns the tools of the specs that the worker's file names.
func openAPITools(ctx context.Context, source *configfile.File, name string, sources []openAPISource) (tools []engine.Tool) {
	for i, s := range sources {
		at := configfile.Path{"openapi", i}
		if s.Spec == "" {
			source.Faultf(at, "needs spec, the file or URL that describes the API")
			continue
		}
		if spec, err := s.open(ctx, filepath.Dir(name)); err != nil {
			source.Faultf(at.To("spec"), "%v", err)
		} else {
			tools = append(tools, s.tools(source, at, spec)...)
		}
		debug.FreeOSMemory() // a parsed spec is many times the size of its tools, and an idle worker seldom collects
	}
	return tools
}

func (s *openAPISource) open(ctx context.Context, dir string) (*openapi.Spec, error) {
	switch {
	case openapi.IsURL(s.Spec):
		return s.Fetch(ctx, s.Spec, s.Prefix)
	case filepath.IsAbs(s.Spec):
		return openapi.Open(s.Spec, s.Prefix)
	}
	return openapi.Open(filepath.Join(dir, s.Spec), s.Prefix)
}

// logName leaves out the parts of a URL that may be secret.
func (s *openAPISource) logName() string {
	if address, err := url.Parse(s.Spec); err == nil && openapi.IsURL(s.Spec) {
		return address.Host
	}
	return s.Spec
}

func (s *openAPISource) tools(source *configfile.File, at configfile.Path, spec *openapi.Spec) (tools []engine.Tool) {
	s.connect(source, at, spec)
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
			slog.Warn("skipping an operation", "spec", s.logName(), "operation", operation.String(), "name", operation.Name, "reason", err)
			continue
		}
		definition, _ := tool.Definition()
		if mistake := definition.SummaryMistake(definition.Summary); mistake != "" {
			source.Warnf(s.summaryAt(at, definition.Summary), "%s", mistake)
		}
		if named[definition.Name] {
			source.Faultf(at.To("overrides"), "two operations are named %q", definition.Name)
		}
		tools, named[definition.Name] = append(tools, tool.WithoutSchema()), true
	}
	if err := spec.Err(); err != nil {
		source.Faultf(at.To("spec"), "%v", err)
	} else if len(tools) == 0 {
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
	note(at, s.Check(spec))
	s.group.check(source, at, httpStatuses)
	if !plainPrefix.MatchString(s.Prefix) {
		source.Faultf(at.To("prefix"), "is at most 32 letters, digits, _ and -")
	}
	for i, tag := range s.Tags {
		used(at.To("tags", i), tag, hasTag)
	}
	for i, pattern := range s.Include {
		used(at.To("include", i), pattern, openapi.Operation.Matches)
	}
	for i, pattern := range s.Exclude {
		used(at.To("exclude", i), pattern, openapi.Operation.Matches)
	}
	for _, pattern := range slices.Sorted(maps.Keys(s.Overrides)) {
		at, override := at.To("overrides", pattern), s.Overrides[pattern]
		used(at, pattern, openapi.Operation.Matches)
		override.check(source, at, httpStatuses)
		note(at, override.Pick.Check())
	}
}

// summaryAt returns where the file has a summary.
func (s *openAPISource) summaryAt(at configfile.Path, summary string) configfile.Path {
	for _, pattern := range slices.Sorted(maps.Keys(s.Overrides)) {
		if s.Overrides[pattern].Summary == summary {
			return at.To("overrides", pattern, "summary")
		}
	}
	return at.To("summary")
}

func hasTag(o openapi.Operation, pattern string) bool {
	return slices.ContainsFunc(o.Tags, func(tag string) bool { return tag == pattern || glob.Match(pattern, tag) })
}

func (s *openAPISource) chooses(o openapi.Operation) bool {
	chosen := s.Tags == nil && s.Include == nil || slices.ContainsFunc(s.Include, o.Matches) ||
		slices.ContainsFunc(s.Tags, func(tag string) bool { return hasTag(o, tag) })
	return chosen && !slices.ContainsFunc(s.Exclude, o.Matches)
}

func (s *openAPISource) tool(o openapi.Operation) (engine.Tool, error) {
	overrides := applicable(s.Overrides, o.Matches)
	policy := httptool.Policy{FailureCodes: s.FailureCodes}
	o.Uploads = s.Uploads
	for _, override := range overrides {
		o.Uploads = *cmp.Or(override.Uploads, &o.Uploads)
		policy.FailureCodes = override.codesOver(policy.FailureCodes)
		if override.Pick != nil {
			policy.Pick = override.Pick
		}
	}
	return s.Tool(o, policy, func(tool contracts.Tool) contracts.Tool {
		tool = s.over(tool)
		for _, override := range overrides {
			tool = override.over(tool)
		}
		return tool
	})
}

// Package origin names where the arguments of a call came from, and gives a list or an object the origin of its least trusted part.
package origin

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
)

// The origins. Absent is what a rule reads for an argument that has no value.
const (
	Bound     = "bound"
	User      = "user"
	Tool      = "tool"
	Model     = "model"
	Untrusted = "untrusted"
	Absent    = "absent"
)

// Names has the most trusted first. Untrusted is last, so that an invented value beside a stranger's cannot hide that one from a rule.
var Names = []string{Bound, User, Tool, Model, Untrusted}

// IsGrounded reports whether grounded accepts an origin.
func IsGrounded(name string) bool { return name != Model && name != Untrusted }

// LessTrusted compares two origins.
func LessTrusted(a, b string) bool { return slices.Index(Names, a) > slices.Index(Names, b) }

// ByPath has the origin of each argument and each member of one, by paths as package argpath has them.
type ByPath map[string]string

// Expand gives each path in the arguments its own origin in the list, or else that of what it is part of, or else the fallback.
func Expand(listed []api.ArgumentOrigin, arguments json.RawMessage, fallback string) ByPath {
	known, all := ByPath{}, ByPath{}
	for _, o := range listed {
		known[o.Path] = o.Origin
	}
	eachValue(arguments, func(paths []string, _ any) {
		name := fallback
		for _, path := range paths {
			name = cmp.Or(known[path], name)
			all[path] = name
		}
	})
	return all
}

// Of returns the origin at a path. It takes names in any letter case, since some decoders do.
func (b ByPath) Of(path string) string {
	name := Absent
	for other, its := range b {
		if strings.EqualFold(other, path) && LessTrusted(its, name) {
			name = its
		}
	}
	if name == Absent && strings.Count(path, ".") >= maxDepth {
		return b.Of(path[:strings.LastIndexByte(path, '.')])
	}
	return name
}

// Arguments returns those of the arguments themselves, without their members.
func (b ByPath) Arguments() ByPath {
	top := maps.Clone(b)
	maps.DeleteFunc(top, func(path, _ string) bool {
		first, _, nested := strings.Cut(path, ".")
		return nested && b[first] != ""
	})
	return top
}

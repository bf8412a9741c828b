// Package glob matches names against patterns such as crm_*.
package glob

import (
	"path"
	"slices"
	"strings"
)

// A slash in a name is a character like any other.
var noSlashes = strings.NewReplacer("/", "\x00")

// Match reports whether the name matches. A malformed pattern matches nothing.
func Match(pattern, name string) bool {
	matched, _ := path.Match(noSlashes.Replace(pattern), noSlashes.Replace(name))
	return matched
}

// Any reports whether one of the patterns matches the name.
func Any(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, name) })
}

// Valid reports whether the pattern is well formed.
func Valid(pattern string) bool {
	_, err := path.Match(pattern, "")
	return err == nil
}

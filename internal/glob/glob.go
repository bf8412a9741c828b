// Package glob matches names against patterns such as crm_*.
package glob

import (
	"path"
	"strings"
)

// A slash in a name is a character like any other.
var noSlashes = strings.NewReplacer("/", "\x00")

// Match reports whether the name matches. A malformed pattern matches nothing.
func Match(pattern, name string) bool {
	matched, _ := path.Match(noSlashes.Replace(pattern), noSlashes.Replace(name))
	return matched
}

// Valid reports whether the pattern is well formed.
func Valid(pattern string) bool {
	_, err := path.Match(pattern, "")
	return err == nil
}

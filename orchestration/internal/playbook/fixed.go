package playbook

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// fixedPaths returns those of a template that have no expression in or below them.
func fixedPaths(template json.RawMessage, above string) (paths []string) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(template, &members) // any other value has no members
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if bytes.Contains(members[name], []byte("{{")) {
			paths = append(paths, fixedPaths(members[name], above+name+".")...)
		} else {
			paths = append(paths, above+name)
		}
	}
	return paths
}

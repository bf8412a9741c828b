package origin

import (
	"encoding/json"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/argpath"
	"callyard.dev/callyard/internal/jsonx"
)

const (
	// Members that lie deeper than maxDepth, or come after maxMembers others, have the origin of what they are part of.
	maxDepth   = 8
	maxMembers = 100
	// maxPathBytes keeps a long key from being copied into the path of each of its members.
	maxPathBytes = 256
)

// Trace lists the origins of a call's arguments, sorted by path. It asks find about each text and number that is at no bound path.
// The list is never nil.
func Trace(arguments json.RawMessage, bound []string, find func(value string) api.ArgumentOrigin) []api.ArgumentOrigin {
	least, parents := map[string]api.ArgumentOrigin{}, map[string]string{}
	eachValue(arguments, func(paths []string, value any) {
		var found []api.ArgumentOrigin
		if slices.ContainsFunc(bound, func(path string) bool { return argpath.Covers(path, paths[len(paths)-1]) }) {
			found = append(found, api.ArgumentOrigin{Origin: Bound})
		} else {
			for _, part := range partsOf(value) {
				found = append(found, find(part))
			}
		}
		for i, path := range paths {
			so := least[path]
			for _, o := range found {
				if LessTrusted(o.Origin, so.Origin) {
					so = o
				}
			}
			if least[path] = so; i > 0 {
				parents[path] = paths[i-1]
			}
		}
	})
	listed, members := []api.ArgumentOrigin{}, 0
	for _, path := range slices.Sorted(maps.Keys(least)) {
		o := orModel(least[path])
		if parent, isMember := parents[path]; isMember {
			if o == orModel(least[parent]) || members >= maxMembers && LessTrusted(least[parent].Origin, o.Origin) {
				continue
			}
			members++
		}
		o.Path = path
		listed = append(listed, o)
	}
	return listed
}

// orModel is for true, false and empty texts. They stand nowhere, but do not spoil the list or object that they are in.
func orModel(o api.ArgumentOrigin) api.ArgumentOrigin {
	if o.Origin == "" {
		o.Origin = Model
	}
	return o
}

// eachValue visits each text, number and boolean, in order, with the paths that lead to it: the argument's first.
func eachValue(arguments json.RawMessage, visit func(paths []string, value any)) {
	var walk func(paths []string, value any)
	walk = func(paths []string, value any) {
		switch value := value.(type) {
		case nil:
		case []any:
			for _, item := range value {
				walk(paths, item)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				switch depth := len(paths); {
				case depth == 0:
					walk([]string{key}, value[key])
				case depth < maxDepth && len(paths[depth-1]) <= maxPathBytes:
					walk(append(slices.Clip(paths), paths[depth-1]+"."+key), value[key])
				default:
					walk(paths, value[key])
				}
			}
		default:
			visit(paths, value)
		}
	}
	walk(nil, jsonx.Members(arguments))
}

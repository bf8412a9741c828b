package ruleset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/argpath"
	"callyard.dev/callyard/internal/origin"
)

// GivenOrigins reads where somebody says that a call's arguments came from. Those that they leave out are the user's.
func GivenOrigins(given map[string]string, arguments json.RawMessage) (origin.ByPath, error) {
	var listed []api.ArgumentOrigin
	for _, path := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(origin.Names, given[path]) {
			return nil, fmt.Errorf("an origin is one of %s, and not %q", strings.Join(origin.Names, ", "), Short(given[path]))
		}
		listed = append(listed, api.ArgumentOrigin{Path: path, Origin: given[path]})
	}
	origins := origin.Expand(listed, arguments, origin.User)
	for _, member := range listed {
		if origins[member.Path] == "" {
			return nil, fmt.Errorf("the call has no value at %q", Short(member.Path))
		}
		for whole, name := range origins {
			if argpath.Covers(whole, member.Path) && origin.LessTrusted(member.Origin, name) {
				origins[whole] = member.Origin
			}
		}
	}
	return origins, nil
}

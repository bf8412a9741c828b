package origin

import "callyard.dev/callyard/contracts/api"

// InWords tells a person where a value came from.
func InWords(o api.ArgumentOrigin) string {
	switch {
	case o.Origin == Bound:
		return "set by the configuration"
	case o.Origin == Model:
		return "written by the model, and found nowhere"
	case o.In == "unsearched":
		return "found nowhere, but not all that is untrusted could be searched"
	case o.In == "result":
		return "from the result of " + o.Tool
	case o.In == "context":
		return "from the task's context"
	case o.In == "edit":
		return "from a person's edit"
	case o.In == "call":
		return "from whoever made the call"
	case o.Origin == User:
		return "from the user's " + o.In
	}
	return "from a message that may hold a stranger's words"
}

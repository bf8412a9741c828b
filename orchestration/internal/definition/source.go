package definition

import (
	"encoding/json"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

// OwnSecret stands for a trigger's secret in its source, until the record has a reference to put there.
const OwnSecret = trigger.StoredSecret + "OWN"

// AsFile gives an object's content the shape of a file for apply.
func AsFile(kind Kind, name string, content json.RawMessage) any {
	switch kind {
	case KindPlaybook:
		return content
	case KindPolicy:
		return map[string]any{PolicyName: content}
	}
	return map[string]any{string(kind) + "s": map[string]any{name: content}}
}

// GeneratedSource is the text of a version that was stored with none.
func GeneratedSource(kind Kind, name string, content json.RawMessage) (string, error) {
	return configfile.Encode(AsFile(kind, name, content))
}

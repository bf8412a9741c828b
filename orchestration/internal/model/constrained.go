package model

import (
	"encoding/json"
	"maps"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// Constrained returns the settings for a request with no tools whose reply is to fit a schema. They are unchanged if the server cannot see to that.
func Constrained(settings api.ModelSettings, schema json.RawMessage) api.ModelSettings {
	if settings.API == Chat && profileOf(settings).decodesBySchema {
		extra := map[string]api.Value{}
		maps.Copy(extra, settings.Extra)
		extra["response_format"] = jsonx.Must(object{"type": "json_schema", "json_schema": object{"name": "answer", "schema": schema}})
		settings.Extra = extra
	}
	return settings
}

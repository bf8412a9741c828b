package toolfile

import (
	"slices"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/workers/internal/openapi"
)

const needsConnection = "is for the user's own token, so it needs a connection"

// connect marks the operations that run with the user's token. If all do, a shared credential is a mistake.
func (s *openAPISource) connect(source *configfile.File, at configfile.Path, spec *openapi.Spec) {
	some := false
	for i, o := range spec.Operations {
		spec.Operations[i].Connected = s.Connection != "" ||
			slices.ContainsFunc(applicable(s.Overrides, o.Matches), func(over operationOverride) bool { return over.Connection != "" })
		some = some || spec.Operations[i].Connected
	}
	access := s.Access
	if s.Connection == "" {
		access = access.ForUser()
	}
	switch err := access.CheckForUser(); {
	case !some && s.TokenHeader != "":
		source.Faultf(at.To("token_header"), needsConnection)
	case s.Connection != "" && s.APIKey != "":
		source.Faultf(at, "has a connection, so it cannot have api_key; a key that goes beside the user's token belongs in headers or query")
	case err != nil:
		source.Faultf(at, "%v", err)
	}
}

package config

import (
	"testing"

	"callyard.dev/callyard/internal/testbed/fileschema"
)

func TestThePublishedSchemasAreCurrent(t *testing.T) {
	const root = "../../../"
	fileschema.Check[File](t, root+"docs/schemas/orchestrator.json", root+"examples/shop/callyard.yaml", root+"examples/office/callyard.yaml")
	fileschema.Check[Applicable](t, root+"docs/schemas/apply.json", root+"examples/office/onboard.yaml", root+"examples/office/targets.yaml")
}

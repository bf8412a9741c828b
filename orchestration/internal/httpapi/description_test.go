package httpapi_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestEveryOptionalMemberOfABodyMayBeNull(t *testing.T) {
	_, published := testreplica.Start(t, withKeys, scripted.AsTold).Do("GET /openapi.json", "")
	var description struct {
		Paths      map[string]map[string]struct{ RequestBody, Responses json.RawMessage }
		Components struct{ Schemas map[string]json.RawMessage }
	}
	require.NoError(t, json.Unmarshal([]byte(published), &description))
	schemas, reference := description.Components.Schemas, regexp.MustCompile(`#/components/schemas/(\w+)`)
	var follow func(json.RawMessage, map[string]bool)
	follow = func(from json.RawMessage, reached map[string]bool) {
		for _, match := range reference.FindAllStringSubmatch(string(from), -1) {
			if name := match[1]; !reached[name] {
				reached[name] = true
				follow(schemas[name], reached)
			}
		}
	}
	inputs, outputs := map[string]bool{}, map[string]bool{}
	for _, operations := range description.Paths {
		for _, operation := range operations {
			follow(operation.RequestBody, inputs)
			follow(operation.Responses, outputs)
		}
	}
	require.Contains(t, inputs, "TrialData")
	for name := range inputs {
		assert.False(t, outputs[name], "%s is also in an answer, whose members would then be said to be null at times", name)
		var schema struct {
			Required   []string
			Properties map[string]struct{ Type any }
		}
		require.NoError(t, json.Unmarshal(schemas[name], &schema))
		for member, described := range schema.Properties {
			if described.Type != nil && !slices.Contains(schema.Required, member) {
				assert.Contains(t, described.Type, "null", "%s.%s", name, member)
			}
		}
	}
}

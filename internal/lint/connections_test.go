package lint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/programs"
)

func TestAToolThatWouldGetNoTokenIsFound(t *testing.T) {
	tools := programs.WriteFile(t, "tools.yaml", `tools:
  - {name: calendar_list, connection: google}
  - {name: calendar_add, connection: gogle}
  - {name: mail_send, connection: google}
  - {name: weather}
`)
	found := func(files ...string) (problems []string) {
		catalog, err := Read(files...)
		require.NoError(t, err)
		for _, finding := range catalog.Check(20) {
			if finding.Rule == "unknown_connection" {
				problems = append(problems, finding.Problem)
			}
		}
		return problems
	}
	assert.Empty(t, found(tools))
	assert.Equal(t, []string{
		`tool "calendar_add" names the connection "gogle", which is not defined`,
		`tool "mail_send" names the connection "google", which gives it no token`,
	}, found(tools, programs.WriteFile(t, "callyard.yaml", "connections: {google: {tools: ['calendar_*']}}")))
}

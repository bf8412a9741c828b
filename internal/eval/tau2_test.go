package eval

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/outside"
)

func TestTau2BenchsRetailTasksAreReadWhole(t *testing.T) {
	name := outside.Path(t, "tau2-retail/tasks.json")
	source, err := os.ReadFile(name)
	require.NoError(t, err)
	var tasks []struct {
		ID       string
		Scenario struct{ Instructions map[string]string } `json:"user_scenario"`
		Criteria struct {
			Actions    []label
			Statements []string `json:"nl_assertions"`
		} `json:"evaluation_criteria"`
	}
	require.NoError(t, json.Unmarshal(source, &tasks))

	suite, err := Load(name)
	require.NoError(t, err)
	require.NoError(t, suite.Against("retail", "get_changes"))
	require.Len(t, suite.Cases, len(tasks))
	for i, task := range tasks {
		c := suite.Cases[i]
		assert.Equal(t, task.ID, c.Name)
		assert.NoError(t, c.unrunnable, task.ID)
		assert.True(t, c.inSandbox() && c.tau2.comparesState, task.ID)
		assert.Equal(t, task.Criteria.Actions, c.tau2.labels, task.ID)
		assert.ElementsMatch(t, task.Criteria.Statements, c.tau2.statements, task.ID)
		for part, words := range task.Scenario.Instructions {
			if part != "domain" && words != "." {
				assert.Contains(t, c.SimulatedUser.Brief+" ", words, task.ID)
			}
		}
	}
}

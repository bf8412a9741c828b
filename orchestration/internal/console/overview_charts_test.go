package console

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
)

func TestAPlotByAgentAddsUpTheSmallest(t *testing.T) {
	overview := api.Overview{Steps: []time.Time{time.Unix(0, 0), time.Unix(3600, 0)}}
	for n := range int64(7) {
		did := api.Activity{Completed: n, Decided: n, MedianSeconds: float64(60 * n)}
		overview.Agents = append(overview.Agents, api.AgentSeries{Agent: fmt.Sprint("a", n), Series: api.Series{Total: did, Steps: []api.Activity{{}, did}}})
	}
	charts := chartsOf(overview, true)
	ended, times := charts[0], charts[3]
	require.Len(t, ended.Series, 5)
	assert.Equal(t, []string{"6", "5", "4", "3", "3"}, ended.Steps[1].Cells)
	assert.Equal(t, "Minutes, median", times.Unit)
	assert.Equal(t, [][]string{{"–", "–", "–", "–"}, {"6 min", "5 min", "4 min", "3 min"}}, [][]string{times.Steps[0].Cells, times.Steps[1].Cells})
	assert.InDelta(t, 6, times.Ticks[len(times.Ticks)-1].Value, 0)
}

func TestSmallAndLargeNumbersStayReadable(t *testing.T) {
	assert.Equal(t, []string{"0.00", "0.00042", "12.35"}, []string{writeCost(0), writeCost(0.00042), writeCost(12.345001)})
	assert.Equal(t, []string{"0.00006", "1.5k", "20M"}, []string{chart{}.Tick(3 * 0.00002), chart{}.Tick(1500), chart{}.Tick(2e7)})
}

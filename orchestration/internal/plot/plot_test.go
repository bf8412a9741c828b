package plot

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheAxisIsRoundAndHoldsTheHighestBar(t *testing.T) {
	for highest, want := range map[float64][]float64{0: {0, 1}, 1: {0, 1}, 3: {0, 1, 2, 3}, 7: {0, 2, 4, 6, 8}, 41: {0, 20, 40, 60}, 1e6: {0, 5e5, 1e6}} {
		var ticks []float64
		for _, tick := range Bars([]Series{{Values: []float64{highest}}}, 1, 1).Ticks {
			ticks = append(ticks, tick.Value)
		}
		assert.Equal(t, want, ticks, highest)
	}
}

func TestBarsAreStackedAndTheSmallestShows(t *testing.T) {
	marks := Bars([]Series{{Values: []float64{500, 0}}, {Values: []float64{500, 1}}}, 2, 1).Marks
	assert.Equal(t, []Mark{{0, 0, 7.5, 75, 35, 75}, {1, 0, 7.5, 0, 35, 75}, {1, 1, 57.5, 148.5, 35, 1.5}}, marks)
}

func TestNoLineCrossesAStepWithoutAValue(t *testing.T) {
	p := Points([]Series{{Values: []float64{1, 2, math.NaN(), 4}}}, 4)
	require.Len(t, p.Marks, 3)
	assert.Equal(t, []Join{{p.Marks[0], p.Marks[1]}}, p.Joins)
	assert.Zero(t, p.Marks[2].Y)
}

// Package plot works out where the parts of a plot go. The console draws them. It is pure.
//
// Each x is in per cent of the width, and each y in pixels from the top, so a plot fits any page and its text keeps its size.
package plot

import "math"

// Height is that of the area within the axes.
const Height = 150

// Series has a value for each step. NaN stands for none.
type Series struct {
	Name   string
	Values []float64
	// Colour is a class of the style sheet. The pattern or the shape follows from the series' place.
	Colour string
}

// Plot is stacked bars, or points that lines join.
type Plot struct {
	Ticks  []Tick
	Marks  []Mark
	Joins  []Join
	Points bool
}

// Tick is a value on the vertical axis.
type Tick struct{ Value, Y float64 }

// Mark is one value: a part of a bar, or a point, which has no width and no height.
type Mark struct {
	Series, Step        int
	X, Y, Width, Height float64
}

// Join is the line between two points that follow each other.
type Join struct{ From, To Mark }

// Centre is the x of a step's middle.
func Centre(step, steps int) float64 { return rounded(100 * (float64(step) + 0.5) / float64(steps)) }

// Bars stacks the series, the first lowest. The ticks are at least finest apart.
func Bars(series []Series, steps int, finest float64) (p Plot) {
	const filled = 0.7
	sums, highest := make([]float64, steps), 0.0
	for _, s := range series {
		for step, value := range s.Values {
			sums[step] += value
			highest = max(highest, sums[step])
		}
	}
	scale, width := p.scaleTo(highest, finest), 100*filled/float64(steps)
	clear(sums)
	for i, s := range series {
		for step, value := range s.Values {
			if sums[step] += value; value > 0 {
				// One failure beside a thousand successes must still show.
				height := max(value*scale, 1.5)
				top := min(Height-sums[step]*scale, Height-height)
				p.Marks = append(p.Marks, Mark{i, step, rounded(Centre(step, steps) - width/2), rounded(top), rounded(width), rounded(height)})
			}
		}
	}
	return p
}

// Points leaves a gap where a series has no value.
func Points(series []Series, steps int) Plot {
	p, highest := Plot{Points: true}, 0.0
	for _, s := range series {
		for _, value := range s.Values {
			if value > highest {
				highest = value
			}
		}
	}
	scale := p.scaleTo(highest, 0)
	for i, s := range series {
		for step, value := range s.Values {
			if math.IsNaN(value) {
				continue
			}
			point := Mark{Series: i, Step: step, X: Centre(step, steps), Y: rounded(Height - value*scale)}
			if step > 0 && !math.IsNaN(s.Values[step-1]) {
				p.Joins = append(p.Joins, Join{p.Marks[len(p.Marks)-1], point})
			}
			p.Marks = append(p.Marks, point)
		}
	}
	return p
}

// scaleTo sets round ticks from 0 to at least the highest value, and returns the pixels for each unit.
func (p *Plot) scaleTo(highest, finest float64) float64 {
	const mostIntervals = 4
	if highest == 0 {
		highest, finest = 1, 1
	}
	power := math.Pow(10, math.Floor(math.Log10(highest/mostIntervals)))
	apart := finest
	for _, factor := range []float64{1, 2, 5, 10} {
		if apart = max(finest, factor*power); apart*mostIntervals >= highest {
			break
		}
	}
	intervals := math.Ceil(highest / apart)
	for i := range int(intervals) + 1 {
		p.Ticks = append(p.Ticks, Tick{float64(i) * apart, rounded(Height * (1 - float64(i)/intervals))})
	}
	return Height / (intervals * apart)
}

func rounded(x float64) float64 { return math.Round(x*100) / 100 }

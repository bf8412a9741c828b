package activity

import (
	"maps"
	"math"
	"slices"
	"time"
)

// bandsPerDoubling makes the longest duration in a band 19% more than the shortest. The record stores the bands' numbers.
const bandsPerDoubling = 4

// durations is a histogram, by the numbers of its bands. Unlike percentiles, histograms add up.
type durations map[int]band

type band struct {
	Count  int64 `json:"n"`
	Millis int64 `json:"ms"`
}

func durationsOf(d time.Duration) durations {
	millis := max(d.Milliseconds(), 1)
	return durations{int(bandsPerDoubling * math.Log2(float64(millis))): {1, millis}}
}

func (d *durations) add(more durations) {
	for number, b := range more {
		if *d == nil {
			*d = durations{}
		}
		(*d)[number] = band{(*d)[number].Count + b.Count, (*d)[number].Millis + b.Millis}
	}
}

func (d durations) count() (n int64) {
	for _, b := range d {
		n += b.Count
	}
	return n
}

// percentile is the mean, in seconds, of the band that has it. So it is exact for a duration that is alone in its band.
func (d durations) percentile(percent int64) float64 {
	rank := (d.count()*percent + 99) / 100
	for _, number := range slices.Sorted(maps.Keys(d)) {
		if rank -= d[number].Count; rank <= 0 {
			return float64(d[number].Millis/d[number].Count) / 1000
		}
	}
	return 0
}

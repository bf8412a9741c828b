package trigger

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
)

func compiled(t *testing.T, yaml string) Compiled {
	t.Helper()
	var written Trigger
	source, err := configfile.Decode("f", "{"+yaml+"}", &written, configfile.Verbatim)
	require.NoError(t, err)
	Check(source, nil, "t", written)
	require.NoError(t, source.Err())
	c, err := Compile("t", 1, written)
	require.NoError(t, err)
	return c
}

func at(written string) time.Time {
	parsed, err := time.Parse(time.RFC3339, written)
	if err != nil {
		panic(err)
	}
	return parsed
}

func TestTheNextTicks(t *testing.T) {
	const berlin = ", time_zone: Europe/Berlin"
	// The first time of each is where the search begins. Berlin's clocks go forward on 28 March 2027, and back on 31 October.
	for schedule, ticks := range map[string]string{
		"every: 10m":                  "2027-01-01T00:03:00Z 2027-01-01T00:10:00Z 2027-01-01T00:20:00Z",
		"cron: '0 3 * * *'" + berlin:  "2027-03-27T00:00:00Z 2027-03-27T03:00:00+01:00 2027-03-28T03:00:00+02:00 2027-03-29T03:00:00+02:00",
		"cron: '30 2 * * *'" + berlin: "2027-03-27T00:00:00Z 2027-03-27T02:30:00+01:00 2027-03-28T03:00:00+02:00 2027-03-29T02:30:00+02:00",
		"cron: '30 2 * * 0'" + berlin: "2027-10-30T00:00:00Z 2027-10-31T02:30:00+02:00 2027-11-07T02:30:00+01:00",
		"cron: '30 * * * *'" + berlin: "2027-10-31T00:00:00Z 2027-10-31T02:30:00+02:00 2027-10-31T02:30:00+01:00 2027-10-31T03:30:00+01:00",
		"cron: '0 0 13 * FRI'":        "2027-01-07T00:00:00Z 2027-01-08T00:00:00Z 2027-01-13T00:00:00Z 2027-01-15T00:00:00Z",
		"cron: '0 0 * * 7'":           "2027-01-01T00:00:00Z 2027-01-03T00:00:00Z 2027-01-10T00:00:00Z",
		"cron: '0 0 * * 1,7'":         "2027-01-01T00:00:00Z 2027-01-03T00:00:00Z 2027-01-04T00:00:00Z 2027-01-10T00:00:00Z",
		"cron: '0 0 * * 6-7'":         "2027-01-01T00:00:00Z 2027-01-02T00:00:00Z 2027-01-03T00:00:00Z 2027-01-09T00:00:00Z",
		"cron: '0 0 * * 1-7/2'":       "2027-01-01T00:00:00Z 2027-01-03T00:00:00Z 2027-01-04T00:00:00Z 2027-01-06T00:00:00Z",
		"cron: '0 0 * * SAT-SUN'":     "2027-01-01T00:00:00Z 2027-01-02T00:00:00Z 2027-01-03T00:00:00Z 2027-01-09T00:00:00Z",
		"cron: '@monthly'":            "2027-01-01T00:00:00Z 2027-02-01T00:00:00Z",
	} {
		c, times := compiled(t, "call: x, "+schedule), strings.Fields(ticks)
		for i, tick := range times[1:] {
			assert.Equal(t, at(tick).UTC(), c.Next(at(times[i])), schedule)
			assert.False(t, c.IsRepeat(at(tick)), schedule)
		}
	}
	assert.True(t, compiled(t, "call: x, cron: '30 2 * * *'"+berlin).IsRepeat(at("2027-10-31T02:30:00+01:00")))
}

func TestWhatTemporalIsGiven(t *testing.T) {
	now := at("2027-01-01T00:00:00Z")
	skipped := compiled(t, "call: x, cron: '30 2 * * *', time_zone: Europe/Berlin").Schedule(now).Calendars
	require.Len(t, skipped, 3, "the daily one, and the spring of two years")
	assert.Equal(t, Calendar{[]int{0}, []int{3}, []int{28}, []int{3}, []int{0, 1, 2, 3, 4, 5, 6}, []int{2027}}, skipped[1])

	either := compiled(t, "call: x, cron: '0 0 13 * 5'").Schedule(now).Calendars
	require.Len(t, either, 2)
	assert.Equal(t, []int{31, 1, 1, 7}, []int{len(either[0].Days), len(either[0].Weekdays), len(either[1].Days), len(either[1].Weekdays)})
}

func TestMissedAndOverlappingTicks(t *testing.T) {
	due := at("2027-01-01T03:00:00Z")
	before, since := History{LastTick: api.TriggerRun{Time: due.Add(-time.Hour), Task: "t"}}, History{LastTick: api.TriggerRun{Time: due.Add(time.Minute), Task: "t"}}
	for _, c := range []struct {
		keys    string
		history History
		last    api.Status
		late    time.Duration
		skipped string
	}{
		{"", before, api.Completed, 5 * time.Hour, ""},
		{"", History{}, "", 0, ""},
		{"", since, api.Completed, 5 * time.Hour, "t has made up for it"},
		{"", before, api.Waiting, 0, "t is still waiting"},
		{"overlap: allow", before, api.Running, 0, ""},
		{"missed: skip", before, api.Completed, 59 * time.Second, ""},
		{"missed: skip", before, api.Completed, 2 * time.Minute, "it came 2m0s late"},
		{"missed: all, overlap: allow", since, api.Running, 5 * time.Hour, ""},
	} {
		err := compiled(t, "call: x, every: 1h, "+c.keys).CheckTick(c.history, c.last, due, due.Add(c.late))
		if c.skipped == "" {
			assert.NoError(t, err, c.keys)
		} else {
			assert.ErrorContains(t, err, c.skipped, c.keys)
		}
	}
}

func TestTheRateLimit(t *testing.T) {
	c, now := compiled(t, "call: x, every: 1s, rate_limit: {runs: 3, per: 1m}"), at("2027-01-01T00:00:00Z")
	var history History
	runsAfter := func(wait time.Duration) (runs int) {
		for now = now.Add(wait); c.Count(&history, now) == nil; {
			runs++
		}
		return runs
	}
	assert.Equal(t, []int{3, 0, 1, 3}, []int{runsAfter(0), runsAfter(19 * time.Second), runsAfter(time.Second), runsAfter(time.Hour)})
	assert.ErrorIs(t, c.Count(&history, now), contracts.Overloaded)
}

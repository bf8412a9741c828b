package trigger

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Temporal holds a calendar against the wall clock. When the clocks change, it would skip a time of day or fire at it twice.
// So, as cron does, a skipped time fires at the change, and a repeated one only at first. A schedule for every hour needs neither.

const (
	// wildcard is set by the parser in a field that was written as *.
	wildcard = 1 << 63
	allHours = 1<<24 - 1
	// lookAhead is how far changes of clock are planned. The plan is renewed as they pass.
	lookAhead = 2 * 365 * 24 * time.Hour
	// maxCatchUp and maxMissedTicks bound what Temporal makes up for after an outage of its own.
	maxCatchUp     = 7 * 24 * time.Hour
	maxMissedTicks = 1000
)

func (t Trigger) every() time.Duration { return time.Duration(t.Every) }

func (c *compiler) zone(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		c.fault(fmt.Errorf("is a name such as Europe/Berlin, not %q", name), "time_zone")
		return time.UTC
	}
	return zone
}

// toSunday finds a range of weekdays that ends on Sunday, or a lone 7. Most crons take both, and the parser knows Sunday only as 0.
var toSunday = regexp.MustCompile(`(?i)^(?:(?:([0-6])|(mon|tue|wed|thu|fri|sat))-(?:7|sun)(?:/([1-7]))?|7)$`)

func withSundayAsZero(weekdays string) string {
	parts := strings.Split(weekdays, ",")
	for i, part := range parts {
		found := toSunday.FindStringSubmatch(part)
		if found == nil {
			continue
		}
		day, _ := strconv.Atoi(cmp.Or(found[1], "7"))
		if name := strings.ToLower(found[2]); name != "" {
			day = slices.Index([]string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}, name)
		}
		var days []string
		for step, _ := strconv.Atoi(cmp.Or(found[3], "1")); day <= 7; day += step {
			days = append(days, strconv.Itoa(day%7))
		}
		parts[i] = strings.Join(days, ",")
	}
	return strings.Join(parts, ",")
}

func (c *compiler) cron(written string) *cron.SpecSchedule {
	fields := strings.Fields(written)
	if written == "" {
		return nil
	} else if len(fields) == 5 {
		fields[4] = withSundayAsZero(fields[4])
	}
	if len(fields) != 5 && !strings.HasPrefix(written, "@") || strings.Contains(written, "TZ=") {
		c.fault(errors.New(`has five fields, as in "30 3 * * 1-5": minute, hour, day of the month, month and day of the week; a zone goes under time_zone`), "cron")
		return nil
	}
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	spec, isCalendar := parsed.(*cron.SpecSchedule)
	switch {
	case err != nil:
	case !isCalendar:
		err = errors.New("takes no interval; write that under every")
	default:
		// It is asked about the wall clock, which is written as UTC.
		if spec.Location = time.UTC; !spec.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
			return spec
		}
		err = errors.New("names a day that never comes")
	}
	c.fault(err, "cron")
	return nil
}

// Schedule is what Temporal needs to know of a trigger.
type Schedule struct {
	Zone string
	// Every counts from the start of 1970, in UTC.
	Every     time.Duration
	Calendars []Calendar
	// CatchUp is how late Temporal may be with a tick. KeepAll has it keep every tick that waits, and not just one.
	CatchUp time.Duration
	KeepAll bool
}

// Calendar is the times at which every field matches. Without Years, any does.
type Calendar struct{ Minutes, Hours, Days, Months, Weekdays, Years []int }

// Schedule returns the one that holds from now.
func (c Compiled) Schedule(now time.Time) Schedule {
	s := Schedule{Zone: c.zone.String(), Every: c.every(), CatchUp: maxCatchUp, KeepAll: c.Missed == missedAll}
	if c.cron == nil {
		s.CatchUp = min(maxCatchUp/maxMissedTicks, s.Every) * maxMissedTicks
		return s
	}
	anyDay, anyWeekday := numbersIn(1<<32-2), numbersIn(1<<7-1)
	whole := Calendar{numbersIn(c.cron.Minute), numbersIn(c.cron.Hour), numbersIn(c.cron.Dom), numbersIn(c.cron.Month), numbersIn(c.cron.Dow), nil}
	if s.Calendars = []Calendar{whole}; (c.cron.Dom|c.cron.Dow)&wildcard == 0 {
		// With both kinds of day given, cron takes either, and Temporal would want both.
		s.Calendars = append(s.Calendars, whole)
		s.Calendars[0].Days, s.Calendars[1].Weekdays = anyDay, anyWeekday
	}
	for _, at := range c.skippedTicks(now.Add(-maxCatchUp)) {
		s.Calendars = append(s.Calendars, Calendar{[]int{at.Minute()}, []int{at.Hour()}, []int{at.Day()}, []int{int(at.Month())}, anyWeekday, []int{at.Year()}})
	}
	return s
}

func numbersIn(field uint64) (numbers []int) {
	for field &^= wildcard; field != 0; field &= field - 1 {
		numbers = append(numbers, bits.TrailingZeros64(field))
	}
	return numbers
}

func (c Compiled) followsTheClock() bool { return c.cron == nil || c.cron.Hour&allHours == allHours }

func (c Compiled) wallClock(at time.Time) time.Time {
	_, offset := at.In(c.zone).Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}

// skippedTicks returns the changes of clock that jump over a tick.
func (c Compiled) skippedTicks(after time.Time) (changes []time.Time) {
	for at := after.In(c.zone); !c.followsTheClock(); {
		if _, at = at.ZoneBounds(); at.IsZero() || at.Sub(after) > lookAhead {
			break
		}
		if c.cron.Next(c.wallClock(at.Add(-time.Second))).Before(c.wallClock(at)) {
			changes = append(changes, at)
		}
	}
	return changes
}

// IsRepeat reports whether a tick is the second at its time of day, because the clocks have gone back.
func (c Compiled) IsRepeat(tick time.Time) bool {
	change, _ := tick.In(c.zone).ZoneBounds()
	return !c.followsTheClock() && !change.IsZero() && !c.wallClock(tick).After(c.wallClock(change.Add(-time.Second)))
}

// Next returns the first tick after a time. It is zero for a webhook.
func (c Compiled) Next(after time.Time) time.Time {
	if seconds := int64(c.every() / time.Second); seconds > 0 {
		return time.Unix((after.Unix()/seconds+1)*seconds, 0).UTC()
	} else if c.cron == nil {
		return time.Time{}
	}
	inZone := *c.cron
	inZone.Location = c.zone
	next := inZone.Next(after)
	for !next.IsZero() && c.IsRepeat(next) {
		next = inZone.Next(next)
	}
	if skipped := c.skippedTicks(after); len(skipped) > 0 && skipped[0].Before(next) {
		next = skipped[0]
	}
	return next.UTC()
}

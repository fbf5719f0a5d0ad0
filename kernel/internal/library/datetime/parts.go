package datetime

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func named[T any](kind, name string, choices map[string]T) (T, error) {
	choice, ok := choices[strings.ToLower(name)]
	if !ok {
		return choice, fmt.Errorf("unknown %s %q; use one of %s", kind, name, strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
	}
	return choice, nil
}

func sinceMonday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

func timePart(c *fn.Call) (fn.Body, error) {
	part, err := named("part", c.Str(0), map[string]func(time.Time) int{
		"year": time.Time.Year, "day": time.Time.Day, "day_of_year": time.Time.YearDay,
		"hour": time.Time.Hour, "minute": time.Time.Minute, "second": time.Time.Second,
		"quarter":     func(t time.Time) int { return (int(t.Month()) + 2) / 3 },
		"month":       func(t time.Time) int { return int(t.Month()) },
		"week":        func(t time.Time) int { _, week := t.ISOWeek(); return week },
		"week_year":   func(t time.Time) int { year, _ := t.ISOWeek(); return year },
		"weekday":     func(t time.Time) int { return sinceMonday(t) + 1 },
		"millisecond": func(t time.Time) int { return t.Nanosecond() / 1e6 },
		"microsecond": func(t time.Time) int { return t.Nanosecond() / 1e3 },
	})
	if err != nil {
		return fn.Body{}, err
	}
	z, err := loadZone(c.Str(1))
	local := z.reader(c.Wires[0])
	return fn.Map1(func(t int64) uint64 { return uint64(part(local(t))) }), err
}

// unit is a number of months, or else a fixed time on the clock.
type unit struct {
	months time.Month
	length time.Duration
}

const wholeDay = 24 * time.Hour

// floor truncates a time on the clock. Package time counts from 1 January of year 1, which is a Monday.
func (u unit) floor(wall int64) int64 {
	t := time.UnixMicro(wall).UTC()
	if u.months == 0 {
		return t.Truncate(u.length).UnixMicro()
	}
	year, month, _ := t.Date()
	return time.Date(year, month-(month-1)%u.months, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
}

func truncateTime(c *fn.Call) (fn.Body, error) {
	u, err := named("unit", c.Str(0), map[string]unit{
		"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1}, "week": {length: 7 * wholeDay}, "day": {length: wholeDay},
		"hour": {length: time.Hour}, "minute": {length: time.Minute}, "second": {length: time.Second},
		"millisecond": {length: time.Millisecond},
	})
	if err != nil {
		return fn.Body{}, err
	}
	z, err := loadZone(c.Str(1))
	if c.Wires[0] == value.Date {
		return fn.Map1(func(days int64) int64 { return u.floor(days*value.MicrosPerDay) / value.MicrosPerDay }), err
	}
	withinDay := u.months == 0 && u.length < wholeDay
	return fn.Try1(func(t int64) (int64, error) {
		offset := z.offset(t)
		wall := u.floor(t + offset)
		if withinDay && z.offset(wall-offset) == offset { // An hour that the clocks repeat is two hours.
			return inRange(wall - offset)
		}
		return inRange(z.start(wall))
	}), err
}

package datetime

import (
	"archive/zip"
	_ "embed"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// zones is the IANA time zone database, which is in the public domain, as Go ships it. Package time/tzdata would not do,
// since it gives way to the machine's own files. To take a newer release, copy lib/time/zoneinfo.zip from a newer Go.
//
//go:embed zoneinfo.zip
var zones string

// zone converts between instants and what its clocks show. Both are microseconds since 1970.
type zone struct {
	*time.Location
	periods *periods
}

func loadZone(name string) (zone, error) {
	if name == "UTC" {
		return zone{Location: time.UTC}, nil
	}
	archive, err := zip.NewReader(strings.NewReader(zones), int64(len(zones)))
	if err != nil {
		return zone{}, err
	}
	var names []string
	for _, file := range archive.File {
		if names = append(names, file.Name); strings.EqualFold(file.Name, name) {
			data, err := fs.ReadFile(archive, file.Name)
			if err != nil {
				return zone{}, err
			}
			location, err := time.LoadLocationFromTZData(file.Name, data)
			if err != nil {
				return zone{}, err
			}
			return zone{location, periodsOf(location)}, nil
		}
	}
	hint := diag.Suggest(name, names)
	if hint == "" {
		hint = "write a name such as 'Europe/Berlin'"
	}
	return zone{}, fmt.Errorf("unknown time zone %q; %s", name, hint)
}

func (z zone) at(instant int64) time.Time {
	if p := z.periods.at(instant); p != nil {
		return time.UnixMicro(instant).In(p.fixed)
	}
	return time.UnixMicro(instant).In(z.Location)
}

func (z zone) offset(instant int64) int64 {
	if z.Location == time.UTC {
		return 0
	}
	if p := z.periods.at(instant); p != nil {
		return p.offset
	}
	_, seconds := z.at(instant).Zone()
	return int64(seconds) * 1e6
}

// instant gives the first time that the clocks show wall. If they skip it, it is read by the offset before the skip.
func (z zone) instant(wall int64) (instant int64, skipped bool) {
	before, after := z.offset(wall-value.MicrosPerDay), z.offset(wall+value.MicrosPerDay)
	switch {
	case z.offset(wall-before) == before:
		return wall - before, false
	case z.offset(wall-after) == after:
		return wall - after, false
	default:
		return wall - before, true
	}
}

// start is instant, but gives the end of the skip for a time that is skipped.
func (z zone) start(wall int64) int64 {
	instant, skipped := z.instant(wall)
	if skipped {
		end, _ := time.UnixMicro(instant).In(z.Location).ZoneBounds()
		return end.UnixMicro()
	}
	return instant
}

// reader gives the local time of a timestamp, or the start of a date, which is the same day in every zone.
func (z zone) reader(t value.Type) func(word int64) time.Time {
	if t != value.Date {
		return z.at
	}
	return func(day int64) time.Time {
		if start := z.at(z.start(day * value.MicrosPerDay)); wallOf(start) < (day+1)*value.MicrosPerDay {
			return start
		}
		return time.UnixMicro(day * value.MicrosPerDay).UTC() // The zone skipped the whole day.
	}
}

// clock is reader for those who need only what the clocks show.
func (z zone) clock(t value.Type) func(word int64) int64 {
	switch {
	case t != value.Date:
		return func(instant int64) int64 { return instant + z.offset(instant) }
	case z.Location == time.UTC:
		return func(day int64) int64 { return day * value.MicrosPerDay }
	default:
		local := z.reader(t)
		return func(day int64) int64 { return wallOf(local(day)) }
	}
}

func wallOf(t time.Time) int64 {
	_, seconds := t.Zone()
	return t.UnixMicro() + int64(seconds)*1e6
}

func inRange(instant int64) (int64, error) {
	if instant < value.MinTimestamp || instant > value.MaxTimestamp {
		return 0, value.ErrYear
	}
	return instant, nil
}

// Package datetime holds the functions on times, dates and milliseconds since 1970, in the proleptic Gregorian calendar.
package datetime

import (
	"cmp"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/arith"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Dates and times", Decls: append(onTimes(), onMilliseconds()...)}
}

func onTimes() []fn.Decl {
	return fn.Added([]fn.Decl{
		{
			Name: "format_time", Sig: `(time: any, const format: str, const zone: str = "UTC") -> str`,
			Doc: "Writes a timestamp or date as strftime does, in English, with %f for microseconds and %:z for +01:00; " +
				"zones such as Europe/Berlin come from a built-in copy of the IANA database, release 2025c.",
			Build: formatTime, Shape: timeTo(value.Str),
		},
		{
			Name: "parse_time", Sig: `(text: str, const format: str, const zone: str = "UTC") -> timestamp`,
			Doc: "Reads a time in a format of format_time, without %Z, in the zone unless the text has an offset; " +
				"a local time that comes twice is the first, and one that the clocks skip moves later by the skip.",
			Build: parseTime,
		},
		{
			Name: "time_part", Sig: `(time: any, const part: str, const zone: str = "UTC") -> u64`,
			Doc: "Gives the year, quarter, month, day, day_of_year, hour, minute, second, millisecond or microsecond " +
				"of a timestamp or date, or its ISO week, week_year or weekday (Monday is 1).",
			Build: timePart, Shape: timeTo(value.U64),
		},
		{
			Name: "truncate_time", Sig: `(time: any, const unit: str, const zone: str = "UTC") -> any`,
			Doc: "Gives the start in the zone of the year, quarter, month, week (from Monday), day, hour, minute, second " +
				"or millisecond of a timestamp or date.",
			Build: truncateTime, Shape: timeTo(fn.Any),
		},
		{
			Name: "uuid_v7", Sig: "(time: timestamp, input: u64) -> uuid", Body: fn.TryText2(uuidV7).Tuned(uuidsV7),
			Doc: "Makes a version 7 UUID, which sorts by its time, from 1970 on; two are equal only if both arguments are.",
		},
	})
}

// timeTo is the shape of a function of a date or a timestamp. A result of fn.Any has the type of the argument.
func timeTo(result value.Type) func([]value.Type, int) (wires, results []value.Type, err error) {
	return func(args []value.Type, _ int) (wires, results []value.Type, err error) {
		t := value.Timestamp
		if args[0] == value.Date {
			t = value.Date
		}
		return []value.Type{t}, []value.Type{cmp.Or(result, t)}, nil
	}
}

func onMilliseconds() []fn.Decl {
	return []fn.Decl{
		{
			Name: "to_timestamp", Sig: "(input: u64) -> str",
			Doc:  "Writes milliseconds since 1970 as a UTC time such as 2024-02-29T13:05:09.042Z.",
			Body: fn.Text1(appendTimestamp).Tuned(timestamps),
		},
		{
			Name: "date_components", Sig: "(input: u64) -> (u64, u64, u64, u64, u64, u64, u64)",
			Doc:  "Splits milliseconds since 1970 into the UTC year, month, day, hour, minute, second and millisecond.",
			Body: fn.General(components),
		},
		{
			Name: "epoch_offset", Sig: "(input: u64, const base_epoch_ms: u64 = 0) -> u64",
			Doc:   "Moves a time later by a constant number of milliseconds, wrapping at 2^64.",
			Build: arith.AddConstant,
		},
		{
			Name: "epoch_scale", Sig: "(input: u64, const factor: u64 = 1) -> u64",
			Doc:   "Turns a count of steps into milliseconds, at factor to a step, wrapping at 2^64.",
			Build: arith.MulConstant,
		},
	}
}

func components(r *fn.Row) error {
	year, month, day := value.Civil(int64(r.Word(0) / millisPerDay))
	millis := r.Word(0) % millisPerDay
	for i, part := range [...]uint64{year, month, day, millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60, millis % 1000} {
		r.SetWord(i, part)
	}
	return nil
}

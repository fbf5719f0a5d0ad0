// Package datetime holds the functions on milliseconds since 1970, in the proleptic Gregorian calendar and UTC.
package datetime

import (
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/arith"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Dates and times", Decls: []fn.Decl{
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
	}}
}

func components(r *fn.Row) error {
	year, month, day := date(r.Word(0) / millisPerDay)
	hour, minute, second, milli := clock(r.Word(0) % millisPerDay)
	for i, part := range [...]uint64{year, month, day, hour, minute, second, milli} {
		r.SetWord(i, part)
	}
	return nil
}

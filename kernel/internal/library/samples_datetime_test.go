package library

import "github.com/pdrun/pdrun/kernel/internal/value"

func datetimeSamples() samples {
	return samples{
		"format_time":   {with("%F %T", "Europe/Berlin").on(value.Timestamp), with("%Q", "UTC").on(value.Date).refused("%Q")},
		"parse_time":    {with("%F", "UTC"), with("%F %Z", "UTC").refused("%Z"), with("%F", "Local").refused("unknown time zone")},
		"time_part":     {with("week", "Asia/Tokyo").on(value.Timestamp), with("eon", "UTC").on(value.Date).refused("unknown part")},
		"truncate_time": {with("day", "Asia/Tokyo").on(value.Timestamp), with("month", "UTC").on(value.Date)},
		"uuid_v7":       {with(), with().small(value.MaxTimestamp)},
		"epoch_offset":  {with(1_700_000_000_000)},
		"epoch_scale":   {with(1000)},
	}
}

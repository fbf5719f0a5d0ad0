package library

import "github.com/pdrun/pdrun/kernel/internal/value"

func jsonSamples() samples {
	mixed := with().on(value.U64, value.Str, value.F64, value.JSON)
	return samples{
		"to_json":     {with().on(value.Str), with().on(value.F64)},
		"json_with":   {with("key").on(value.Str), with("key").on(value.U64)},
		"json_object": {with().on(value.JSON, value.JSON)},
		"json_array":  {mixed},
	}
}

package library

import "github.com/pdrun/pdrun/kernel/internal/value"

func jsonSamples() samples {
	mixed := with().on(value.U64, value.Str, value.F64, value.JSON)
	return samples{
		"json_to_str":     {with()},
		"escape_json":     {with()},
		"json_field":      {with("a")},
		"json_text":       {with().on(value.JSON), with().on(value.F64)},
		"body_column_i32": {with("a").on(value.JSON)},
		"random_vector":   {with(-1.0, 1.0).small(9)},
		"to_json":         {with().on(value.Str), with().on(value.F64)},
		"json_with":       {with("key").on(value.Str), with("key").on(value.U64)},
		"json_object":     {with().on(value.JSON, value.JSON), with().on(value.Str, value.U64).refused("json_with")},
		"json_array":      {mixed},
	}
}

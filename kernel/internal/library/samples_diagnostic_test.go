package library

import "github.com/pdrun/pdrun/kernel/internal/value"

func diagnosticSamples() samples {
	return samples{
		"identity":          {with().on(value.Str)},
		"type_of":           {with().on(value.Str)},
		"debug_repr":        {with().on(value.Str)},
		"exactly_one_value": {with().on(value.Str)},
	}
}

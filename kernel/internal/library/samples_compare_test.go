package library

import "github.com/pdrun/pdrun/kernel/internal/value"

func compareSamples() samples {
	return samples{
		"default_or": {with().on(value.Str, value.Str)},
		"pick":       {with().on(value.Bool, value.Bool, value.Str, value.Str)},
	}
}

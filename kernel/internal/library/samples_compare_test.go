package library

import "github.com/pdrun/pdrun/kernel/internal/value"

func compareSamples() samples {

	return samples{
		"pick": {with().on(value.Bool, value.Bool, value.Str, value.Str)},
	}
}

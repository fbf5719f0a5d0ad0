package library

func mathsSamples() samples {
	return samples{
		"fixed_values_f64": {with(0.5), with(1.5, -2.0, 3.0), with().refused("at least one")},
		"is_stable":        {with(0.05, 3)},
	}
}

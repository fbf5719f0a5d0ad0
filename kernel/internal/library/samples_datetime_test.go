package library

func datetimeSamples() samples {
	return samples{
		"epoch_offset": {with(1_700_000_000_000)},
		"epoch_scale":  {with(1000)},
	}
}

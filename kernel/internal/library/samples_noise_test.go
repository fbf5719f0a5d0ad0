package library

func noiseSamples() samples {

	return samples{
		"fractal_noise_2d": {with(1, 0.01, 4), with(1, 0.01, 65).refused("octaves")},
		"simplex_2d":       {with(1, 0.01)},
	}
}

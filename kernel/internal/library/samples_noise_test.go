package library

func noiseSamples() samples {
	return samples{
		"perlin_1d":        {with(1, 0.01)},
		"perlin_2d":        {with(1, 0.01)},
		"fractal_noise_1d": {with(1, 0.01, 4), with(1, 0.01, 0).refused("octaves")},
		"fractal_noise_2d": {with(1, 0.01, 4), with(1, 0.01, 65).refused("octaves")},
		"simplex_2d":       {with(1, 0.01)},
	}
}

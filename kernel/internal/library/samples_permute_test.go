package library

func permuteSamples() samples {

	return samples{
		"pcg": {with(42, 7)},
		"cycle_walk": {
			with(1, 0, 0), with(2, 1, 0), with(17, 5, 5), with(10_000_000, 2024, 1), with(1<<62+1, 3, 4), with(-1, 3, 4),
			with(0, 0, 0).refused("above 0"),
		},
	}
}

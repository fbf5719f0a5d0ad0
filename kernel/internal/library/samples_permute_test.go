package library

func permuteSamples() samples {

	return samples{
		"pcg_stream": {with(42)},
		"lfsr_step":  {with(0xB8)},
		"shuffle":    {with(0xB8, 200, 5), with(0x9, 16, 1).refused("repeat"), with(9, 0, 3), with(9, 2, -1).refused("largest u64")},
		"pcg":        {with(42, 7)},
		"cycle_walk": {
			with(1, 0, 0), with(2, 1, 0), with(17, 5, 5), with(10_000_000, 2024, 1), with(1<<62+1, 3, 4), with(-1, 3, 4),
			with(0, 0, 0).refused("above 0"),
		},
	}
}

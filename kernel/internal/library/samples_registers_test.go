package library

func registersSamples() samples {
	return samples{
		"reg_shuffle_bytes": {
			with(15, 14, 13, 12, 11, 10, 9, 8, 0, 0, 1, 1, 2, 2, 3, 3),
			with(16, 14, 13, 12, 11, 10, 9, 8, 0, 0, 1, 1, 2, 2, 3, 3).refused("from 0 to 15"),
			with(0, 1).refused("16 numbers"),
		},
	}
}

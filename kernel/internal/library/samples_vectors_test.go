package library

func vectorsSamples() samples {

	return samples{
		"hash_vec": {with().small(20)},
	}
}

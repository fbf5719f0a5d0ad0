package library

func binarySamples() samples {

	return samples{
		"bytes_from_hash": {with(0), with(8), with(21)},
	}
}

package library

func binarySamples() samples {
	return samples{
		"byte_slice":         {with(0, 8), with(3, 2), with(20, 1)},
		"byte_image_extract": {with(100, 12, 1), with(4, 9, 0).refused("does not fit"), with(0, 0, 0)},
		"bytes_from_hash":    {with(0), with(8), with(21)},
	}
}

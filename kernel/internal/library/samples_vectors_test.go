package library

import "github.com/pdrun/pdrun/kernel/internal/value"

func vectorsSamples() samples {
	pairs := []sample{with(), with().on(value.VecF32, value.VecF64)}
	return samples{
		"hash_vec": {with().small(20)}, "xxhash3_vec": {with().small(20)},
		"vec_add": pairs, "vec_dot": pairs, "vec_l2": pairs, "vec_cosine": pairs,
		"vec_scale":    {with(), with().on(value.VecF64, value.F64)},
		"vec_norm":     {with(), with().on(value.VecI64)},
		"vec_distance": {with()},
	}
}

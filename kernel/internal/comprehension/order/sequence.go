package order

import "math/bits"

const sobolAxes = 13

// A sequence gives coordinate k, from 0 to below 1, of its point i, which counts from 1.
type sequence func(i uint64, k int) float64

func (o Order) sequence() sequence {
	if o.Strategy == sobol {
		return sobolSequence()
	}
	primes := [...]uint64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53}
	return func(i uint64, k int) (u float64) {
		base := primes[min(k, len(primes)-1)]
		for weight := 1 / float64(base); i > 0; i, weight = i/base, weight/float64(base) {
			u += float64(weight * float64(i%base))
		}
		return u
	}
}

// sobolSequence uses the direction numbers of Joe and Kuo, in Gray-code order.
func sobolSequence() sequence {
	var directions [sobolAxes][32]uint32
	for j := range 32 {
		directions[0][j] = 1 << (31 - j)
	}
	for k, axis := range [sobolAxes - 1]struct {
		a uint32
		m []uint32
	}{
		{0, []uint32{1}}, {1, []uint32{1, 3}}, {1, []uint32{1, 3, 1}}, {2, []uint32{1, 1, 1}},
		{1, []uint32{1, 1, 3, 3}}, {4, []uint32{1, 3, 5, 13}}, {2, []uint32{1, 1, 5, 5, 17}},
		{4, []uint32{1, 1, 5, 5, 5}}, {7, []uint32{1, 1, 7, 11, 19}}, {11, []uint32{1, 1, 5, 1, 1}},
		{13, []uint32{1, 1, 1, 3, 11}}, {14, []uint32{1, 3, 5, 5, 31}},
	} {
		v, degree := &directions[k+1], len(axis.m)
		for j, m := range axis.m {
			v[j] = m << (31 - j)
		}
		for j := degree; j < 32; j++ {
			v[j] = v[j-degree] ^ v[j-degree]>>degree
			for b := 1; b < degree; b++ {
				v[j] ^= (axis.a >> (degree - 1 - b) & 1) * v[j-b]
			}
		}
	}
	return func(i uint64, k int) float64 {
		var x uint32
		for gray := uint32(i ^ i>>1); gray != 0; gray &= gray - 1 {
			x ^= directions[k][bits.TrailingZeros32(gray)]
		}
		return float64(x) / (1 << 32)
	}
}

// unitIndex places u, from 0 to below 1, on an axis.
func unitIndex(u float64, size uint64) uint64 { return min(uint64(u*float64(size)), size-1) }

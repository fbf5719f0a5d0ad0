package order

import (
	"context"
	"math/bits"
)

// random is a PCG generator with the RXS-M-XS output, as in Polydat. The PCG of math/rand/v2 gives other numbers.
type random uint64

// random gives the order's generator for a sequence of n.
func (o Order) random(n uint64) *random {
	seed := uint64(0xD1CE5EEDC0FFEE42)
	if o.seeded {
		seed = o.seed
	} else if o.Strategy == lhs {
		seed = 0x1A5045773EEDBEEF
	}
	return new(random(seed + n))
}

func (r *random) draw() uint64 {
	s := uint64(*r)
	*r = random(s*6364136223846793005 + 1)
	w := (s>>(s>>59+5) ^ s) * 12605985483714917081
	return w ^ w>>43
}

func (r *random) below(m uint64) uint64 {
	for {
		if x := r.draw(); x >= -m%m {
			return x % m
		}
	}
}

func (r *random) unit() float64 { return float64(float64(r.draw()>>11) / (1 << 53)) }

// permutations gives so many shuffles of 0..n, with n at most MaxListed.
func (r *random) permutations(ctx context.Context, count int, n uint64) ([][]uint32, error) {
	all := make([][]uint32, count)
	for k := range all {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p := make([]uint32, n)
		for i := range p {
			p[i] = uint32(i)
		}
		for i := n; i > 1; i-- {
			j := r.below(i)
			p[i-1], p[j] = p[j], p[i-1]
		}
		all[k] = p
	}
	return all, nil
}

// stratumIndex places stratum s of n on an axis.
func stratumIndex(s, n, size uint64) uint64 {
	if size < n {
		return s % size
	}
	hi, lo := bits.Mul64(s, size)
	i, _ := bits.Div64(hi, lo, n)
	return i
}

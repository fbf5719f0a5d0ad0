package noise

import (
	"math"

	"github.com/pdrun/pdrun/kernel/internal/simd"
)

// lattice is a shuffle of the bytes, which gives each grid point its gradient.
type lattice [256]uint8

func newLattice(seed uint64) *lattice {
	var p lattice
	for i := range p {
		p[i] = uint8(i)
	}
	for i := uint64(len(p) - 1); i > 0; i-- {
		seed = simd.XXH3Word(seed)
		j := seed % (i + 1)
		p[i], p[j] = p[j], p[i]
	}
	return &p
}

func (p *lattice) perlinLine(x float64) float64 {
	i := uint8(cell(x))
	x -= math.Floor(x)
	return mix(fade(x), flip(x, p[i]), flip(x-1, p[i+1]))
}

func (p *lattice) perlin(x, y float64) float64 {
	i, j := uint8(cell(x)), uint8(cell(y))
	x, y = x-math.Floor(x), y-math.Floor(y)
	near, far, t := p[i]+j, p[i+1]+j, fade(x)
	return mix(fade(y),
		mix(t, slope(p[near], x, y), slope(p[far], x-1, y)),
		mix(t, slope(p[near+1], x, y-1), slope(p[far+1], x-1, y-1)))
}

func (p *lattice) simplex(x, y float64) float64 {
	const skew, unskew = 0.3660254037844386, 0.21132486540518713
	s := float64((x + y) * skew)
	i, j := cell(x+s), cell(y+s)
	t := float64(float64(i+j) * unskew)
	x, y = x-(float64(i)-t), y-(float64(j)-t)
	corner := func(m, n int64, offset float64) float64 {
		a, b := x-float64(m)+offset, y-float64(n)+offset
		if q := 0.5 - float64(a*a) - float64(b*b); q > 0 {
			return float64((q * q) * (q * q) * slope(p[uint8(i+m)+p[uint8(j+n)]], a, b))
		}
		return 0
	}
	var m int64
	if x > y {
		m = 1
	}
	return 70 * (corner(0, 0, 0) + corner(m, 1-m, unskew) + corner(1, 1, 2*unskew))
}

// cell is the floor of x, kept to where floats tell whole numbers apart. Go leaves a conversion out of range to the CPU.
func cell(x float64) int64 {
	const limit = 1 << 53
	switch {
	case x >= limit:
		return limit - 1
	case x >= -limit:
		return int64(math.Floor(x))
	case x < 0:
		return -limit
	default:
		return 0
	}
}

// slope is the height at (a, b) of one of the four diagonal gradients.
func slope(gradient uint8, a, b float64) float64 { return flip(a, gradient) + flip(b, gradient>>1) }

// flip negates x for an odd gradient, without a branch that would be taken at random.
func flip(x float64, gradient uint8) float64 {
	return math.Float64frombits(math.Float64bits(x) ^ uint64(gradient)<<63)
}

func fade(f float64) float64 { return f * f * f * (float64(f*(float64(f*6)-15)) + 10) }

func mix(t, a, b float64) float64 { return a + float64(t*(b-a)) }

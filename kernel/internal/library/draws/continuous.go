package draws

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"

	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func lognormal(input uint64, mu, sigma float64) (float64, error) {
	if !value.IsFinite(mu) {
		return 0, fmt.Errorf("mu must be finite, not %v", mu)
	}
	s := newStream(input, lognormalLaw)
	return finite(libm.Exp(mu + float64(sigma*s.normal()))), notNegative("sigma", sigma)
}

func gamma(input uint64, shape, scale float64) (float64, error) {
	if err := cmp.Or(aboveZero("shape", shape), aboveZero("scale", scale)); err != nil {
		return 0, err
	}
	s := newStream(input, gammaLaw)
	x, shrink := s.gammaParts(shape)
	if shrink != 0 {
		x *= libm.Exp(shrink / shape)
	}
	return finite(x * scale), nil
}

func beta(input uint64, a, b float64) (float64, error) {
	if err := cmp.Or(aboveZero("a", a), aboveZero("b", b)); err != nil {
		return 0, err
	}
	s := newStream(input, betaLaw)
	x, xShrink := s.gammaParts(a)
	y, yShrink := s.gammaParts(b)
	odds := y / x
	if least := min(a, b); least < 1 {
		// Either draw may be too small for a float, where their ratio is not.
		shrink := (float64(yShrink*(least/b)) - float64(xShrink*(least/a))) / least
		odds = libm.Exp(libm.Log(y) - libm.Log(x) + shrink)
	}
	return chanceAgainst(odds), nil
}

func chanceAgainst(odds float64) float64 {
	if odds < 1 {
		return 1 - odds/(1+odds) // This reaches every float below 1.
	}
	return 1 / (1 + odds)
}

// gammaParts gives a gamma draw as x * exp(shrink/shape). For a shape of 1 or more, shrink is 0.
func (s *stream) gammaParts(shape float64) (x, shrink float64) {
	if shape < 1 {
		return s.gamma(shape + 1), libm.Log(s.uniform())
	}
	return s.gamma(shape), 0
}

// gamma uses the method of Marsaglia and Tsang ("A simple method for generating gamma variables"), for a shape of 1 or more.
func (s *stream) gamma(shape float64) float64 {
	d, c := gammaConstants(shape)
	for range maxTries {
		if draw, ok := tryGamma(d, c, s.normal(), s.uniform()); ok {
			return draw
		}
	}
	return d
}

func gammaConstants(shape float64) (d, c float64) {
	d = shape - 1.0/3
	return d, 1 / (3 * math.Sqrt(d))
}

// tryGamma takes a normal and a uniform draw.
func tryGamma(d, c, x, u float64) (draw float64, ok bool) {
	t, square := float64(c*x), float64(x*x)
	if t > -1 && (u < 1-float64(0.0331*square*square) || libm.Log(u) < d*logRemainder(t)*3) {
		return finite(d * (1 + t) * (1 + t) * (1 + t)), true
	}
	return 0, false
}

// logRemainder is ln(1+t) less the first three terms of its series.
func logRemainder(t float64) float64 {
	square := float64(t * t)
	if math.Abs(t) < 1e-3 {
		return square * square * (t/5 - 0.25 - square/6)
	}
	return libm.Log1p(t) - t + float64(square/2) - square*t/3
}

// randomWalk builds the path as Lévy did. Its places at the powers of two are sums of independent strides, and the
// place midway between two known ones is their mean plus an independent normal draw. Each draw is keyed by its step.
func randomWalk(step, walk uint64, stddev float64) (float64, error) {
	if err := notNegative("stddev", stddev); err != nil || step == 0 {
		return 0, err
	}
	path := uint64(newStream(walk, walkLaw))
	draw := func(at uint64, variance float64) float64 {
		s := stream(simd.XXH3Word(simd.HashWord(at) ^ path))
		return float64(s.normal() * math.Sqrt(variance))
	}
	at, place := uint64(1), draw(1, 1)
	for range bits.Len64(step) - 1 {
		place += draw(2*at, float64(at))
		at *= 2
	}
	// The path rises by rise over the width steps after at. Step 2^64 wraps to the key 0, which is otherwise unused.
	rise := draw(2*at, float64(at))
	for width := at; at != step; width /= 2 {
		middle := at + width/2
		first := float64(rise/2) + draw(middle, float64(width)/4)
		if step < middle {
			rise = first
		} else {
			at, place, rise = middle, place+first, rise-first
		}
	}
	return finite(place * stddev), nil
}

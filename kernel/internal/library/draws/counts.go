package draws

import (
	"fmt"
	"math"

	"github.com/pdrun/pdrun/kernel/internal/libm"
)

const (
	// smallMean is the mean below which counts are found by adding up their chances. From there on they come from
	// Hörmann's transformed rejection with a squeeze: PTRS for Poisson's law, and BTRS for the binomial.
	smallMean = 10
	maxMean   = 1e18
)

func poisson(input uint64, mean float64) (uint64, error) {
	if !(mean >= 0 && mean <= maxMean) {
		return 0, fmt.Errorf("mean must be from 0 to 1e18, not %v", mean)
	}
	s := newStream(input, poissonLaw)
	if mean < smallMean {
		return s.search(libm.Exp(-mean), mean, 0), nil
	}
	b := 0.931 + float64(2.53*math.Sqrt(mean))
	h := hat{
		mean: mean, shift: 0.43, most: math.MaxUint64, a: float64(0.02483*b) - 0.059, b: b,
		height: 1.1239 + 1.1328/(b-3.4), squeeze: 0.9277 - 3.6224/(b-2),
	}
	return s.reject(h, func(k uint64, excess float64) float64 { return logPoisson(k, mean, excess) }), nil
}

func binomial(input, trials uint64, p float64) (uint64, error) {
	if !(p >= 0 && p <= 1) {
		return 0, fmt.Errorf("p must be from 0 to 1, not %v", p)
	}
	s := newStream(input, binomialLaw)
	if p > 0.5 {
		return trials - s.binomial(trials, 1-p), nil
	}
	return s.binomial(trials, p), nil
}

// binomial takes a p of at most a half.
func (s *stream) binomial(trials uint64, p float64) uint64 {
	n := float64(trials)
	mean := float64(n * p)
	if mean < smallMean {
		odds := p / (1 - p)
		return min(s.search(libm.Exp(float64(n*libm.Log1p(-p))), float64(n*odds), odds), trials)
	}
	deviation := math.Sqrt(mean * (1 - p))
	b := 1.15 + float64(2.53*deviation)
	h := hat{
		mean: mean, shift: 0.5, most: trials, a: float64(0.0248*b) + float64(0.01*p) - 0.0873, b: b,
		height: (2.83 + 5.1/b) * deviation, squeeze: 0.92 - 4.2/b,
	}
	// But for a constant, a binomial chance is the product of Poisson's for the successes and for the failures.
	logChance := func(k uint64, excess float64) float64 {
		return logPoisson(k, mean, excess) + logPoisson(trials-k, n-mean, -excess)
	}
	mode := math.Floor(mean + p)
	return s.reject(h, func(k uint64, excess float64) float64 {
		return logChance(k, excess) - logChance(uint64(mode), mode-mean)
	})
}

// search inverts the law in which 0 has the given chance, and k+1 is (rate - k*fall) / (k+1) times as likely as k.
func (s *stream) search(chanceOfZero, rate, fall float64) uint64 {
	for range maxTries {
		u := s.uniform()
		for k, chance := 0.0, chanceOfZero; chance > 0x1p-80; k++ {
			if u -= chance; u <= 0 {
				return uint64(k)
			}
			chance = chance * (rate - float64(k*fall)) / (k + 1)
		}
	}
	return 0
}

// hat is a curve that lies above a law of counts from 0 to most.
type hat struct {
	mean, shift, a, b, height, squeeze float64
	most                               uint64
}

// reject draws under the hat. It works with the distance from the mean, so that counts past 2^53 keep their last digits.
func (s *stream) reject(h hat, logChance func(k uint64, excess float64) float64) uint64 {
	whole := math.Floor(h.mean)
	fraction := h.mean - whole
	for range maxTries {
		u, v := s.uniform()-0.5, s.uniform()
		edge := 0.5 - math.Abs(u)
		offset := math.Floor(float64((2*h.a/edge+h.b)*u) + fraction + h.shift)
		if offset < -whole || math.Abs(offset) > 0x1p62 {
			continue
		}
		k := uint64(whole) + uint64(int64(offset))
		if k > h.most {
			continue
		}
		if edge >= 0.07 && v <= h.squeeze || libm.Log(v*h.height/(h.a/(edge*edge)+h.b)) <= logChance(k, offset-fraction) {
			return k
		}
	}
	return uint64(whole)
}

// logPoisson is the logarithm of the chance of k, which is mean + excess. It has Loader's saddle-point form, in which
// no large terms cancel.
func logPoisson(k uint64, mean, excess float64) float64 {
	x := float64(k)
	if k < 16 {
		factorial := uint64(1)
		for i := range k {
			factorial *= i + 1
		}
		return float64(x*libm.Log(mean)) - mean - libm.Log(float64(factorial))
	}
	r := excess / mean
	deviance := float64(excess * r * (0.5 - r/6 + r*r/12 - r*r*r/20))
	if math.Abs(r) > 1e-3 {
		deviance = float64(x*libm.Log1p(r)) - excess
	}
	stirling := (1.0/12 - (1.0/360-(1.0/1260-1/(1680*x*x))/(x*x))/(x*x)) / x
	return -deviance - stirling - float64(libm.Log(2*math.Pi*x)/2)
}

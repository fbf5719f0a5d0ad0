package draws

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/simd"
)

const sampleSize = 60_000

func must[T uint64 | float64](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func normalBelow(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// assertUniform checks the share of the sample below each of several levels, from both tails to the middle.
func assertUniform(t *testing.T, name string, level func(x uint64) float64) {
	t.Helper()
	levels := make([]float64, sampleSize)
	for i := range levels {
		levels[i] = level(uint64(i))
	}
	slices.Sort(levels)
	for _, p := range []float64{0.0005, 0.005, 0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 0.995, 0.9995} {
		below, _ := slices.BinarySearch(levels, p)
		assert.InDelta(t, p*sampleSize, below, 4.2*math.Sqrt(sampleSize*p*(1-p)), "%s at %v", name, p)
	}
}

func TestContinuousLaws(t *testing.T) {
	for name, level := range map[string]func(x uint64) float64{
		"lognormal":  func(x uint64) float64 { return normalBelow((math.Log(must(lognormal(x, 1, 2))) - 1) / 2) },
		"gamma 0.5":  func(x uint64) float64 { return math.Erf(math.Sqrt(must(gamma(x, 0.5, 3)) / 3)) },
		"gamma 1":    func(x uint64) float64 { return math.Exp(-must(gamma(x, 1, 1))) },
		"gamma 3":    func(x uint64) float64 { g := must(gamma(x, 3, 1)); return math.Exp(-g) * (1 + g + g*g/2) },
		"gamma 1e20": func(x uint64) float64 { return normalBelow((must(gamma(x, 1e20, 1)) - 1e20) / 1e10) },
		"beta 2 2":   func(x uint64) float64 { b := must(beta(x, 2, 2)); return b * b * (3 - 2*b) },
		"arcsine":    func(x uint64) float64 { return math.Asin(math.Sqrt(must(beta(x, 0.5, 0.5)))) * 2 / math.Pi },
		"beta 0.02":  func(x uint64) float64 { return math.Pow(must(beta(x, 0.02, 1)), 0.02) },
		"poisson 1e18": func(x uint64) float64 {
			return normalBelow(float64(int64(must(poisson(x, 1e18))-1e18)) / 1e9)
		},
		"binomial 2^64": func(x uint64) float64 {
			return normalBelow(float64(int64(must(binomial(x, math.MaxUint64, 0.5))-1<<63)) / (1 << 31))
		},
	} {
		assertUniform(t, name, level)
	}
}

func logFactorial(k float64) float64 { x, _ := math.Lgamma(k + 1); return x }

// assertCounts spreads each count evenly over the levels that its chance covers.
func assertCounts(t *testing.T, name string, most int, logChance func(k float64) float64, draw func(x uint64) uint64) {
	t.Helper()
	below := []float64{0}
	for k := range most + 1 {
		below = append(below, below[k]+math.Exp(logChance(float64(k))))
	}
	assertUniform(t, name, func(x uint64) float64 {
		k := draw(x)
		return below[k] + simd.UnitWord(simd.HashWord(x))*(below[k+1]-below[k])
	})
}

func TestLawsOfCounts(t *testing.T) {
	for _, mean := range []float64{0.01, 9.99, 10, 47.3, 5000} {
		assertCounts(t, "poisson", 6000, func(k float64) float64 { return k*math.Log(mean) - mean - logFactorial(k) },
			func(x uint64) uint64 { return must(poisson(x, mean)) })
	}
	for _, c := range []struct{ n, p float64 }{{1, 0.3}, {19, 0.5}, {20, 0.5}, {100, 0.85}, {5000, 0.001}, {5000, 0.3}} {
		assertCounts(t, "binomial", int(c.n), func(k float64) float64 {
			return logFactorial(c.n) - logFactorial(k) - logFactorial(c.n-k) + k*math.Log(c.p) + (c.n-k)*math.Log1p(-c.p)
		}, func(x uint64) uint64 { return must(binomial(x, uint64(c.n), c.p)) })
	}
}

func TestStepsOfAWalkAreNormalAndIndependent(t *testing.T) {
	for _, start := range []uint64{0, 1<<24 - sampleSize/2} {
		steps, last := make([]float64, sampleSize+4), must(randomWalk(start, 7, 2))
		for i := range steps {
			next := must(randomWalk(start+uint64(i)+1, 7, 2))
			steps[i], last = (next-last)/2, next
		}
		assertUniform(t, "step", func(i uint64) float64 { return normalBelow(steps[i]) })
		for lag := 1; lag <= 4; lag++ {
			sum := 0.0
			for i := range sampleSize {
				sum += steps[i] * steps[i+lag]
			}
			assert.InDelta(t, 0, sum, 4*math.Sqrt(sampleSize), "lag %d", lag)
		}
	}
	assertUniform(t, "place", func(walk uint64) float64 { return normalBelow(must(randomWalk(100, walk, 1)) / 10) })
	assert.Zero(t, must(randomWalk(0, 7, 1)))
	assert.Less(t, math.Abs(must(randomWalk(math.MaxUint64, 7, 1))-must(randomWalk(math.MaxUint64-1, 7, 1))), 6.0)
}

func TestExtremeParameters(t *testing.T) {
	edges := []float64{5e-324, 1e-300, 1, 1e300, math.MaxFloat64}
	for x := range uint64(50) {
		for _, a := range edges {
			for _, b := range edges {
				require.InDelta(t, 0.5, must(beta(x, a, b)), 0.5)
				require.InDelta(t, 0, must(gamma(x, a, b)), math.MaxFloat64)
				require.InDelta(t, 0, must(lognormal(x, a, b)), math.MaxFloat64)
			}
		}
		require.Equal(t, []uint64{0, 0, 9, 0}, []uint64{
			must(poisson(x, 0)), must(binomial(x, 9, 0)), must(binomial(x, 9, 1)), must(binomial(x, 0, 0.5)),
		})
	}
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1)} {
		for _, err := range []error{
			failure(poisson(1, bad)), failure(binomial(1, 5, bad)), failure(gamma(1, bad, 1)), failure(gamma(1, 1, bad)),
			failure(beta(1, 1, bad)), failure(lognormal(1, 0, bad)), failure(randomWalk(1, 0, bad)),
		} {
			assert.ErrorContains(t, err, "must be")
		}
	}
}

func failure[T any](_ T, err error) error { return err }

// A change here changes the rows that users get.
func TestBitsArePinned(t *testing.T) {
	var digest uint64
	for x := range uint64(5000) {
		a := float64(x%100+1) / 3
		for _, word := range []uint64{
			must(poisson(x, a)), must(binomial(x, x, 1/(1+a))), math.Float64bits(must(lognormal(x, 1, a))),
			math.Float64bits(must(gamma(x, a, 2))), math.Float64bits(must(beta(x, a, 0.7))), math.Float64bits(must(randomWalk(x, 1, a))),
		} {
			digest = simd.HashWord(digest ^ word)
		}
	}
	assert.Equal(t, uint64(0x94ccced1e1567d25), digest)
}

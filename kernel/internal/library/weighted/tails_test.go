package weighted

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func floatCall(name string, consts ...float64) calltest.Call {
	c := calltest.Of(Family(), name)
	for _, x := range consts {
		c.Consts = append(c.Consts, value.OfF64(x))
	}
	return c
}

func valueAt(t *testing.T, c calltest.Call, p float64) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(c.Text(t, value.OfF64(p)), 64)
	require.NoError(t, err)
	return x
}

func TestContinuousTailsFollowTheLaw(t *testing.T) {
	for _, share := range []float64{9e-4, 5e-4, 1e-5, 1e-9, 1e-15} {
		for _, p := range []float64{share, 1 - share} {
			z := valueAt(t, floatCall("dist_normal", 0, 1), p)
			assert.InEpsilon(t, min(p, 1-p), math.Erfc(math.Abs(z)/math.Sqrt2)/2, 0.004, p)
			assert.InEpsilon(t, -math.Log1p(-p)/0.5, valueAt(t, floatCall("dist_exponential", 0.5), p), 1e-12, p)
			assert.InEpsilon(t, 3*math.Pow(1-p, -1/1.5), valueAt(t, floatCall("dist_pareto", 3, 1.5), p), 1e-12, p)
		}
	}
}

func TestZipfTailsAreTheExactRanks(t *testing.T) {
	const n = 20_000
	for _, law := range []powerLaw{-1.5, 0.1, 1, 1.1, 2, 3, 6} {
		beyond := make([]float64, n+1)
		for k := n; k > 0; k-- {
			beyond[k-1] = beyond[k] + math.Pow(float64(k), -float64(law))
		}
		tails := newZipfTails(law, n, beyond[0])
		for i := range uint64(300) {
			share := math.Pow(10, -3-6*unit(i).F64())
			for _, p := range []float64{share, 1 - share} {
				want := sort.Search(n, func(k int) bool { return beyond[k] <= (1-p)*beyond[0] })
				require.InDelta(t, want, tails.rank(p), 0, "exponent %v at %v", law, p)
			}
		}
	}
	assert.InEpsilon(t, 1e4, valueAt(t, zipfCall(1e12, 0.5), 1e-4), 0.02)
}

func TestValuesRiseWithinTheirRange(t *testing.T) {
	ps := []float64{0, 1e-300, 1e-12, 0.0004, 0.5, 0.9996, 1 - 1e-12, greatestShare, 1}
	for _, seam := range []float64{0.001, 0.999} {
		ps = append(ps, seam-1e-9, math.Nextafter(seam, 0), seam, math.Nextafter(seam, 1), seam+1e-9)
	}
	slices.Sort(ps)
	for _, c := range []struct {
		call      calltest.Call
		low, high float64
	}{
		{floatCall("dist_normal", 0, 1), -9.1, 8.3},
		{floatCall("dist_normal", 0.7, 0), 0.7, 0.7},
		{floatCall("dist_exponential", 1), 0, 37},
		{floatCall("dist_pareto", 2, 0.02), 2, math.MaxFloat64},
		{floatCall("dist_uniform", -3, 0.1), -3, 0.1},
		{call("dist_empirical", "0.7 0.7 0.7"), 0.7, 0.7},
		{zipfCall(1, 1), 1, 1},
		{zipfCall(5000, 1.1), 1, 5000},
		{zipfCall(5000, 400), 1, 5000},
	} {
		last := c.low
		for _, p := range ps {
			x := valueAt(t, c.call, p)
			require.True(t, x >= last && x <= c.high, "%s%v at %v gives %v after %v", c.call.Decl.Name, c.call.Consts, p, x, last)
			last = x
		}
		c.call.Agree(t, calltest.Column(len(ps), func(i uint64) value.Value { return value.OfF64(ps[i]) }))
	}
}

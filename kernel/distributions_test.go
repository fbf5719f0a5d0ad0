package kernel_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

const sampleSize = 20_000

// drawn gives the wire v for the first count cycles. Its program may read h, a hash, and q, spread over 0..1.
func drawn[T uint64 | float64 | string](t *testing.T, bindings string, count int) []T {
	t.Helper()
	program, err := kernel.Compile("input cycle: u64\nh := hash(cycle)\nq := unit_interval(h)\n" + bindings)
	require.NoError(t, err)
	output, err := kernel.OutputOf[T](program, "v")
	require.NoError(t, err)
	state, err := program.NewState()
	require.NoError(t, err)
	values := make([]T, count)
	for i := 0; i < count && err == nil; i++ {
		state.SetInputs(uint64(i))
		values[i], err = output.Pull(state)
	}
	require.NoError(t, err)
	return values
}

// assertShares is a chi-square test at a level of about 1 in 30,000, with the limit of Wilson and Hilferty.
func assertShares(t *testing.T, bins []uint64, weights []float64, name string) {
	t.Helper()
	counts, total, statistic := make([]float64, len(weights)), 0.0, 0.0
	require.Less(t, slices.Max(bins), uint64(len(weights)), name)
	for _, bin := range bins {
		counts[bin]++
	}
	for _, weight := range weights {
		total += weight
	}
	for i, weight := range weights {
		want := weight / total * float64(len(bins))
		statistic += (counts[i] - want) * (counts[i] - want) / want
	}
	freedom := float64(len(weights) - 1)
	root := 1 - 2/(9*freedom) + 4*math.Sqrt(2/(9*freedom))
	assert.Less(t, statistic, freedom*root*root*root, name)
}

func normalBelow(x, mean, deviation float64) float64 {
	return math.Erfc((mean-x)/deviation/math.Sqrt2) / 2
}

func TestContinuousDistributions(t *testing.T) {
	mixture := func(x float64) float64 { return 0.7*normalBelow(x, 4, 0.5) + 0.3*normalBelow(x, 100, 5) }
	for bindings, below := range map[string]func(x float64) float64{
		"v := normal_sample(cycle, 50.0, 10.0)":                  func(x float64) float64 { return normalBelow(x, 50, 10) },
		"v := exponential_sample(cycle, 0.5)":                    func(x float64) float64 { return 1 - math.Exp(-x/2) },
		"v := uniform_sample(cycle, 2.0, 6.0)":                   func(x float64) float64 { return (x - 2) / 4 },
		"v := dist_uniform(q, 2.0, 6.0)":                         func(x float64) float64 { return (x - 2) / 4 },
		"v := dist_pareto(q, 3.0, 1.5)":                          func(x float64) float64 { return 1 - math.Pow(3/x, 1.5) },
		`v := dist_empirical(q, "10 0 1")`:                       func(x float64) float64 { return min(x/2, 0.5+(x-1)/18) },
		"v := dist_zipf(q, 1000000000000, 0.5)":                  func(x float64) float64 { return math.Sqrt(x / 1e12) },
		"v := bimodal_latency(cycle, 4.0, 0.5, 100.0, 5.0, 0.3)": mixture,
		"(v, e) := service_model(cycle, 4.0, 100.0, 0.3, 0.1)":   mixture,
	} {
		values, distance := drawn[float64](t, bindings, sampleSize), 0.0
		slices.Sort(values)
		for i, x := range values {
			distance = max(distance, math.Abs(below(x)-(float64(i)+0.5)/sampleSize))
		}
		assert.Less(t, distance, 1.95/math.Sqrt(sampleSize), bindings) // Kolmogorov-Smirnov at 1 in 1,000.
	}
}

func TestDiscreteDistributions(t *testing.T) {
	const spec = `spec := select_str(cycle % 2, "0:1;1:3", "0:1;1:1")` + "\n"
	const service = "(ms, e) := service_model(cycle, 4.0, 100.0, 0.3, 0.1)\n"
	for bindings, weights := range map[string][]float64{
		"v := fair_coin(cycle)":                               {1, 1},
		"v := alias_sample(h, 5.0, 1.0, 2.5)":                 {5, 1, 2.5},
		`v := histribution(h, "50 30 20")`:                    {50, 30, 20},
		`v := weighted_pick(h, "1 : 3; 0 : 1")`:               {1, 3},
		spec + "v := dynamic_weighted_select(h, spec) as u64": {3, 5},
		service + "v := e * 2 + (ms > 50.0)":                  {0.9 * 0.7, 0.9 * 0.3, 0.1 * 0.7, 0.1 * 0.3},
		service + "v := e * 2 + (ms > 4.0)":                   {0.9 * 0.35, 0.9 * 0.65, 0.1 * 0.35, 0.1 * 0.65},
	} {
		assertShares(t, drawn[uint64](t, bindings, sampleSize), weights, bindings)
	}
}

func TestZipfSampleFollowsTheLawRankByRank(t *testing.T) {
	for _, exponent := range []float64{0, 0.5, 1 - 1e-15, 1, 1.1, 3} {
		weights := make([]float64, 12)
		for i := range weights {
			weights[i] = math.Pow(float64(i+1), -exponent)
		}
		bindings := fmt.Sprintf("v := zipf_sample(cycle, 12, %.16f) - 1", exponent)
		assertShares(t, drawn[uint64](t, bindings, 3*sampleSize), weights, bindings)
	}
	for _, call := range []string{"zipf_sample(cycle, 1, 0.7)", "zipf_sample(cycle, 1000000000000, 1e300)"} {
		assert.Equal(t, []uint64{1}, slices.Compact(drawn[uint64](t, "v := "+call, 1000)), call)
	}
}

func TestZipfSampleFollowsTheLawOverTwelveDecades(t *testing.T) {
	for _, exponent := range []float64{0.8, 0.99, 1.2} {
		weights := make([]float64, 12)
		for k := 1; k < 1000; k++ {
			weights[len(strconv.Itoa(k))-1] += math.Pow(float64(k), -exponent)
		}
		area := func(decade int) float64 { return math.Pow(math.Pow10(decade)-0.5, 1-exponent) / (1 - exponent) }
		for decade := 3; decade < len(weights); decade++ {
			weights[decade] = area(decade+1) - area(decade)
		}
		bindings := fmt.Sprintf("v := zipf_sample(cycle, 1000000000000, %v)", exponent)
		bins := drawn[uint64](t, bindings, sampleSize)
		for i, rank := range bins {
			bins[i] = uint64(len(strconv.FormatUint(rank, 10)) - 1)
		}
		assertShares(t, bins, weights, bindings)
	}
	lastDigits := drawn[uint64](t, "v := zipf_sample(cycle, 1000000000000, 0) % 100", sampleSize)
	assertShares(t, lastDigits, slices.Repeat([]float64{1}, 100), "last digits")
}

func TestShuffledIDIsAPermutation(t *testing.T) {
	for _, size := range []int{1, 2, 17, 256, 1000} {
		ids := drawn[uint64](t, fmt.Sprintf("v := shuffled_id(cycle, %d)", size), size)
		assert.True(t, size < 3 || !slices.IsSorted(ids), size)
		assert.Equal(t, drawn[uint64](t, "v := cycle + 0", size), slices.Sorted(slices.Values(ids)))
	}
}

func TestSawtoothClimbsAndDrops(t *testing.T) {
	assert.Equal(t, []float64{0, 0.25, 0.5, 0.75, 0, 0.25}, drawn[float64](t, "v := sawtooth(cycle, 4)", 6))
}

func TestAlphaNumericFillsItsLength(t *testing.T) {
	texts := drawn[string](t, "v := alpha_numeric(cycle, 30)", 200)
	for _, text := range texts {
		require.Regexp(t, "^[0-9A-Za-z]{30}$", text)
	}
	slices.Sort(texts)
	assert.Len(t, slices.Compact(texts), 200)
}

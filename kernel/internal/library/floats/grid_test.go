package floats

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// written is the float that a program gets by writing the digits with that exponent.
func written(t *testing.T, digits, exponent int) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(fmt.Sprintf("%de%d", digits, exponent), 64)
	require.NoError(t, err)
	return x
}

func TestGridWorksInDecimal(t *testing.T) {
	for _, step := range [][2]int{{1, -1}, {1, -2}, {5, -2}, {25, -2}, {3, -1}, {7, -9}, {25, 0}, {1234, -3}} {
		units, exponent := step[0], step[1]
		g := NewGrid(written(t, units, exponent))
		for k := -300; k < 300; k++ {
			x, next := written(t, k*units, exponent), written(t, (k+1)*units, exponent)
			half, away := written(t, (10*k+5)*units, exponent-1), next
			if k < 0 {
				away = x
			}
			want := []float64{x, x, x, x, next, away, x, next}
			got := []float64{
				g.Floor(x), g.Ceiling(x), g.Nearest(x), g.Floor(math.Nextafter(next, x)), g.Ceiling(math.Nextafter(x, next)),
				g.Nearest(half), g.Nearest(math.Nextafter(half, x)), g.Nearest(math.Nextafter(half, next)),
			}
			require.Equal(t, fmt.Sprint(want), fmt.Sprint(got), "multiple %d of %v", k, step) // As text, -0 is not 0.
		}
	}
}

func TestGridKeepsWhatItCannotRound(t *testing.T) {
	g := NewGrid(0.01)
	for _, x := range []float64{1e17, -math.MaxFloat64, math.Inf(1), math.NaN()} {
		assert.Equal(t, fmt.Sprint(x, x, x), fmt.Sprint(g.Floor(x), g.Ceiling(x), g.Nearest(x)))
	}
	assert.InDelta(t, 1, NewGrid(1.0/3).Floor(1), 0)
}

func TestDiscretizePutsAnEdgeInTheBucketThatItStarts(t *testing.T) {
	for _, exponent := range []int{0, -2, -3} {
		c := calltest.Of(Family(), "discretize", value.OfF64(written(t, 100, exponent)), value.OfU64(100))
		for k := 1; k < 100; k++ {
			edge := written(t, k, exponent)
			require.Equal(t, strconv.Itoa(k), c.Text(t, value.OfF64(edge)))
			require.Equal(t, strconv.Itoa(k-1), c.Text(t, value.OfF64(math.Nextafter(edge, 0))))
		}
	}
}

func BenchmarkQuantize(b *testing.B) {
	in := calltest.Column(512, func(i uint64) value.Value { return value.OfF64(math.Sqrt(float64(i))) })
	calltest.Of(Family(), "quantize", value.OfF64(0.01)).Bench(b, in)
}

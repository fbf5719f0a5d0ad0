package decimal

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestFromFloatsEqualsFromFloat(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		precision := 1 + r.IntN(18)
		to := value.Decimal(precision, r.IntN(precision+1))
		whole := []int64{r.Int64() >> r.IntN(64), value.Pow10(precision) - r.Int64N(3), 0}[r.IntN(3)]
		part := []float64{0, 0.5, 0.49, r.Float64(), math.NaN(), math.Inf(1)}[r.IntN(6)]
		x := math.Copysign((float64(whole)+part)/float64(value.Pow10(to.Scale())), r.NormFloat64())
		want, err := FromFloat(x, to)
		got := make([]uint64, 1)
		if ok := FromFloats(got, []uint64{math.Float64bits(x)}, to); ok != (err == nil) || ok && int64(got[0]) != want {
			t.Fatalf("%v as %s: %d (%t), not %d (%v)", x, to, int64(got[0]), ok, want, err)
		}
	}
}

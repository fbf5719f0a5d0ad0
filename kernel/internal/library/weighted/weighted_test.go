package weighted

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func call(name, spec string) calltest.Call { return calltest.Of(Family(), name, value.OfStr(spec)) }

func zipfCall(n uint64, exponent float64) calltest.Call {
	return calltest.Of(Family(), "dist_zipf", value.OfU64(n), value.OfF64(exponent))
}

func hash(i uint64) value.Value { return value.OfU64(simd.HashWord(i)) }

func unit(i uint64) value.Value { return value.OfF64(simd.UnitWord(simd.HashWord(i))) }

func TestIntegerLimitsSitWhereTheFloatComparisonTurns(t *testing.T) {
	for i := range uint64(500) {
		share := unit(i).F64()
		count := halvesBelow(share)
		require.Less(t, float64(count-1)/math.MaxUint32, share)
		require.GreaterOrEqual(t, float64(count)/math.MaxUint32, share)

		limit := newCumulative(choices{weights: []float64{share, 1 - share}, total: 1})[0]
		require.LessOrEqual(t, simd.UnitWord(limit), share)
		require.Greater(t, simd.UnitWord(limit+1), share)
	}
	assert.Zero(t, halvesBelow(0))
}

func TestDrawsFollowTheWeights(t *testing.T) {
	for _, name := range []string{"one_of_weighted", "weighted_strings", "weighted_u64"} {
		counts := map[string]int{}
		for i := range uint64(1000) {
			counts[call(name, " 1:50; 2:20,3:10;;4:10,5:10").Text(t, hash(i))]++
		}
		assert.InDeltaMapValues(t, map[string]int{"1": 500, "2": 200, "3": 100, "4": 100, "5": 100}, counts, 50, name)
	}
}

func TestZipf(t *testing.T) {
	for p, want := range map[float64]string{-1: "1.0", 0.0005: "1.0", 0.5: "1.0", 0.75: "2.0", 2: "10.0", math.NaN(): "NaN"} {
		assert.Equal(t, want, zipfCall(10, 2).Text(t, value.OfF64(p)), p)
	}
}

func TestRefusals(t *testing.T) {
	for cause, c := range map[string]calltest.Call{
		`"a" has no weight`:    call("weighted_strings", "a;b"),
		"add up to 0":          call("weighted_strings", "a:0;b:0"),
		"not a finite number":  call("weighted_strings", "a:NaN"),
		`"x" is not a u64`:     call("weighted_u64", "x:1"),
		"no value:weight pair": call("one_of_weighted", " ;"),
		"must be above 0":      call("one_of_weighted", "a:0,b:1"),
		"at least one value":   calltest.Of(Family(), "one_of"),
		"no finite sum":        zipfCall(10, -1e9),
	} {
		_, err := c.Try(hash(0))
		assert.ErrorContains(t, err, cause)
	}
}

func TestColumnsAgreeWithRows(t *testing.T) {
	in := calltest.Column(101, hash)
	for _, spec := range []string{"1:1", "1:80;2:15;3:5", "1:1,2:1,3:1,4:1", "1:70;2:18;3:7;5:4;10:1"} {
		for _, name := range []string{"one_of_weighted", "weighted_strings", "weighted_u64"} {
			call(name, spec).Agree(t, in)
		}
	}
	for _, name := range []string{"one_of", "fixed_values_str"} {
		calltest.Of(Family(), name, value.OfStr("a"), value.OfStr(""), value.OfStr("ccc")).Agree(t, in)
	}
	edges := []float64{0, 1, math.Nextafter(1, 0), math.Copysign(0, -1), -1, 2, math.NaN(), math.Inf(1)}
	zipfCall(100, 1.1).Agree(t, calltest.Column(101, func(i uint64) value.Value {
		if int(i) < len(edges) {
			return value.OfF64(edges[i])
		}
		return unit(i)
	}))
}

func BenchmarkColumns(b *testing.B) {
	in := calltest.Column(512, hash)
	call("one_of_weighted", "a:60,b:25,c:15").Bench(b, in)
	call("weighted_strings", "a:80;b:15;c:5").Bench(b, in)
	zipfCall(2000, 0.9).Bench(b, calltest.Column(512, unit))
}

func TestEverySpecRefusesAWeightThatIsNoShare(t *testing.T) {
	for _, spec := range []string{"1:-3;2:2;3:6", "1:NaN;2:1", "1:inf;2:1", "1:0;2:0", "1:;2:1", "1:1;2", "1:1e308;2:1e308", "1:0;2:1e-320"} {
		for _, name := range []string{"one_of_weighted", "weighted_strings", "weighted_u64", "weighted_pick", "histribution"} {
			_, err := call(name, spec).Try(hash(0))
			require.ErrorContains(t, err, "weight", "%s(%s)", name, spec)
		}
		_, err := calltest.Of(Family(), "dynamic_weighted_select").Try(hash(0), value.OfStr(spec))
		require.ErrorContains(t, err, "weight", spec)
	}
}

func TestHistributionCountsWeightsAndNotSeparators(t *testing.T) {
	for i := range uint64(50) {
		assert.Equal(t, call("histribution", "50 30 20").Text(t, hash(i)), call("histribution", " 50, 30,\t20").Text(t, hash(i)))
	}
}

package libm_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/libm"
)

// The wanted values are glibc's, at the places where simple methods lose digits.
func TestAgreesWithC(t *testing.T) {
	inf, nan, minusZero := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	for i, c := range []struct{ got, want float64 }{
		{libm.Sin(minusZero), minusZero},
		{libm.Sin(0.5), 0.479425538604203},
		{libm.Sin(3.141592653589793), 1.2246467991473532e-16},
		{libm.Sin(-1000000.0), 0.34999350217129294},
		{libm.Sin(1e+22), -0.8522008497671888},
		{libm.Sin(inf), nan},
		{libm.Cos(2.0), -0.4161468365471424},
		{libm.Cos(1.5707963267948966), 6.123233995736766e-17},
		{libm.Cos(5.319372648326541e+255), -4.68716592425462e-19},
		{libm.Tan(-1.0), -1.5574077246549023},
		{libm.Tan(1.5707963267948966), 1.633123935319537e+16},
		{libm.Tan(-1e+300), -1.4214488238747245},
		{libm.Asin(-0.3), -0.3046926540153975},
		{libm.Asin(0.999999999999), 1.5707949125969767},
		{libm.Asin(2.0), nan},
		{libm.Acos(1.0), 0.0},
		{libm.Acos(0.999999999999), 1.4141979198683931e-06},
		{libm.Acos(-1.0), 3.141592653589793},
		{libm.Atan(0.1), 0.09966865249116204},
		{libm.Atan(0.5), 0.4636476090008061},
		{libm.Atan(1.0), 0.7853981633974483},
		{libm.Atan(-2.0), -1.1071487177940904},
		{libm.Atan(inf), 1.5707963267948966},
		{libm.Exp(1.0), 2.718281828459045},
		{libm.Exp(709.7), 1.6549840276802644e+308},
		{libm.Exp(710.0), inf},
		{libm.Exp(-745.0), 5e-324},
		{libm.Exp(-inf), 0.0},
		{libm.Expm1(1e-10), 1.00000000005e-10},
		{libm.Expm1(-0.3), -0.2591817793182821},
		{libm.Expm1(5.0), 147.4131591025766},
		{libm.Log(0.0), -inf},
		{libm.Log(-1.0), nan},
		{libm.Log(5e-324), -744.4400719213812},
		{libm.Log(1.000000000001), 1.000088900581841e-12},
		{libm.Log(inf), inf},
		{libm.Log1p(-1.0), -inf},
		{libm.Log1p(1e-10), 9.999999999500001e-11},
		{libm.Log1p(3.0), 1.3862943611198906},
		{libm.Log10(0.3), -0.5228787452803376},
		{libm.Log10(0.999999999999), -4.3428487456249e-13},
		{libm.Atan2(0.0, minusZero), 3.141592653589793},
		{libm.Atan2(minusZero, 1.0), minusZero},
		{libm.Atan2(-1.0, -2.0), -2.677945044588987},
		{libm.Atan2(inf, -inf), 2.356194490192345},
		{libm.Atan2(1.0, 0.0), 1.5707963267948966},
		{libm.Pow(1.000000000001, 100000000000000.0), 2.712121200257847e+43},
		{libm.Pow(7.5, -3.3), 0.001295083680476827},
		{libm.Pow(-2.0, 3.0), -8.0},
		{libm.Pow(-2.0, 0.5), nan},
		{libm.Pow(minusZero, -1.0), -inf},
		{libm.Pow(-inf, 0.5), inf},
		{libm.Pow(-1.0, inf), 1.0},
		{libm.Pow(2.0, -1074.0), 5e-324},
		{libm.Pow(2.0, 1024.0), inf},
		{libm.Pow(nan, 0.0), 1.0},
	} {
		if c.want == 0 || math.IsInf(c.want, 0) || math.IsNaN(c.want) {
			assert.Equal(t, math.Float64bits(c.want), math.Float64bits(c.got), "row %d", i)
		} else {
			assert.InEpsilon(t, c.want, c.got, 1e-14, "row %d", i)
		}
	}
}

func TestAgreesWithMath(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		x, y := r.Float64()*100, r.NormFloat64()*10
		require.InDelta(t, math.Sin(y*1e6), libm.Sin(y*1e6), 1e-14)
		require.InDelta(t, math.Cos(y), libm.Cos(y), 1e-14)
		require.InEpsilon(t, math.Atan2(y, x-50), libm.Atan2(y, x-50), 1e-14)
		require.InEpsilon(t, math.Exp(y), libm.Exp(y), 1e-14)
		require.InEpsilon(t, math.Log(x), libm.Log(x), 1e-14)
		require.InEpsilon(t, math.Pow(x, y), libm.Pow(x, y), 1e-13)
	}
}

func TestWholePowersAreExact(t *testing.T) {
	for base := 2.0; base < 100; base++ {
		for n, power := 0.0, 1.0; power < 0x1p53; n, power = n+1, power*base {
			require.Equal(t, math.Float64bits(power), math.Float64bits(libm.Pow(base, n)), "%v to the %v", base, n)
		}
	}
	for n := range 23 {
		require.Equal(t, math.Float64bits(float64(n)), math.Float64bits(libm.Log10(math.Pow10(n))))
	}
}

// Roots, products and quotients are correctly rounded by the CPU, so they can judge Pow.
func TestPowRoundsCorrectly(t *testing.T) {
	r, wrong := rand.New(rand.NewPCG(3, 4)), 0
	for range 20000 {
		// With 9 to 13 bits, x has an exact fourth power, and its seventh is never halfway between two floats.
		x := float64(r.IntN(1<<13)|1<<8|1) / 64
		for y, want := range map[float64]float64{-3: 1 / (x * x * x), 1.5: math.Sqrt(x * x * x), 7: x * x * x * x * (x * x * x)} {
			if math.Float64bits(libm.Pow(x, y)) != math.Float64bits(want) {
				wrong++
			}
		}
	}
	assert.Less(t, wrong, 30)
}

// The wanted values are glibc's, where a method that is only good to one unit misses the last digit.
func TestLastDigit(t *testing.T) {
	for i, c := range []struct{ got, want float64 }{
		{libm.Log(3), 1.0986122886681098},
		{libm.Exp(-0.18259651632236285), 0.8331042318912488},
		{libm.Exp(-711.4870659503825), 1.011796824877296e-309},
		{libm.Log(10.233869755897862), 2.3257027836943203},
		{libm.Log(1.0138011861679679), 0.01370681707709631},
		{libm.Log(6.239239495013882e-28), -62.64152430467846},
		{libm.Pow(75.75550616494304, -8.394429587790667), 1.6725911544238606e-16},
		{libm.Pow(1.1936765801256863, -3341.571564512861), 1.1958575035974899e-257},
		{libm.Pow(872, -25), 3.069643048017049e-74},
		{libm.Sin(2.230994743897412), 0.7898705630781525},
		{libm.Cos(7.120648829292552), 0.6693494474902048},
		{libm.Sin(2.7241108512145156e+37), -0.9693230592806176},
	} {
		assert.Equal(t, math.Float64bits(c.want), math.Float64bits(c.got), "row %d", i)
	}
}

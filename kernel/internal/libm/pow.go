package libm

import "math"

// Pow is x to the power y, with the special cases of C. A result that a float can hold is exact.
func Pow(x, y float64) float64 {
	switch {
	case y == 0 || x == 1:
		return 1
	case math.IsNaN(x) || math.IsNaN(y):
		return math.NaN()
	case y == 1:
		return x
	case y == 2:
		return float64(x * x)
	case !math.Signbit(x):
		return powPositive(x, y)
	case y == math.Trunc(y):
		if math.Abs(y) < 0x1p53 && int64(y)&1 == 1 {
			return -powPositive(-x, y)
		}
	case x != 0 && finite(x):
		return math.NaN()
	}
	return powPositive(-x, y)
}

func powPositive(x, y float64) float64 {
	switch {
	case x == 1:
		return 1
	case y == 0.5:
		return math.Sqrt(x)
	case y == -1:
		return 1 / x
	case x != 0 && finite(x) && math.Abs(y) < 0x1p64:
		hi, lo := logSum(x)
		head, logHead := upper(y), upper(hi+lo)
		if product := float64(head * logHead); math.Abs(product) < 750 {
			return expSum(orderedSum(product, mad(float64((y-head)*logHead), y, (hi-logHead)+lo)))
		}
	}
	if (x > 1) == (y > 0) {
		return math.Inf(1)
	}
	return 0
}

package libm

import "math"

// piLo is π less the float nearest to it.
const piLo = 1.2246467991473531772e-16

// Atan is the angle whose tangent is x.
func Atan(x float64) float64 {
	// The series runs about a point whose angle is hi + lo.
	var hi, lo, t float64
	switch a := math.Abs(x); {
	case math.IsNaN(x):
		return math.NaN()
	case a < 0.4375:
		t = a
	case a < 0.6875:
		hi, lo, t = 4.63647609000806093515e-01, 2.26987774529616870924e-17, (a+a-1)/(2+a)
	case a < 1.1875:
		hi, lo, t = math.Pi/4, piLo/4, (a-1)/(a+1)
	case a < 2.4375:
		hi, lo, t = 9.82793723247329054082e-01, 1.39033110312309984516e-17, (a-1.5)/mad(1, 1.5, a)
	default:
		hi, lo, t = math.Pi/2, piLo/2, -1/a
	}
	z := t * t
	w := z * z
	odd := mad(6.66107313738753120669e-02, w, mad(4.97687799461593236017e-02, w, 1.62858201153657823623e-02))
	odd = mad(3.33333333333329318027e-01, w, mad(1.42857142725034663711e-01, w, mad(9.09088713343650656196e-02, w, odd)))
	even := mad(-7.69187620504482999495e-02, w, mad(-5.83357013379057348645e-02, w, -3.65315727442169155270e-02))
	even = mad(-1.99999999998764832476e-01, w, mad(-1.11111104054623557880e-01, w, even))
	return math.Copysign(hi-(mad(-lo, t, mad(float64(z*odd), w, even))-t), x)
}

// Atan2 is the angle of the point (x, y), from -π to π.
func Atan2(y, x float64) float64 {
	var angle float64
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return math.NaN()
	case !finite(x) && !finite(y):
		angle = math.Pi / 4
	case y != 0:
		if angle = Atan(math.Abs(y / x)); angle == math.Pi/2 {
			return math.Copysign(angle, y)
		}
	}
	if math.Signbit(x) {
		angle = math.Pi - (angle - piLo)
	}
	return math.Copysign(angle, y)
}

// Asin is the angle whose sine is x.
func Asin(x float64) float64 { return Atan2(x, otherLeg(x)) }

// Acos is the angle whose cosine is x.
func Acos(x float64) float64 { return Atan2(otherLeg(x), x) }

// otherLeg is the root of 1 - x², in a form that loses no digits near 1.
func otherLeg(x float64) float64 {
	if math.Abs(x) <= 0.5 {
		return math.Sqrt(mad(1, -x, x))
	}
	return math.Sqrt((1 - x) * (1 + x))
}

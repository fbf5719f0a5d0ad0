package vectors

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

type float interface{ float32 | float64 }

func algebra[T float](t value.Type) []fn.Decl {
	const measureSig = "(a: vec, b: vec) -> f64"
	return forType(t, []fn.Decl{
		{Name: "vec_add", Sig: "(a: vec, b: vec) -> vec", Body: fn.TryText2(add[T]), Doc: "Adds two vectors of the same length."},
		{Name: "vec_scale", Sig: "(a: vec, k: f64) -> vec", Body: fn.Text2(scale[T]), Doc: "Multiplies a vector by a number."},
		{
			Name: "vec_norm", Sig: "(a: vec) -> vec", Body: fn.Text1(normalize[T]),
			Doc: "Scales a vector to magnitude 1, unless its magnitude is 0.",
		},
		{Name: "vec_dot", Sig: measureSig, Body: measure(dot[T]), Doc: "Gives the dot product of two vectors of the same length."},
		{Name: "vec_l2", Sig: measureSig, Body: measure(euclidean[T]), Doc: "Gives the straight-line distance between two vectors."},
		{
			Name: "vec_cosine", Sig: measureSig, Body: measure(cosine[T]),
			Doc: "Gives the cosine of the angle between two vectors, or 0 if either has magnitude 0.",
		},
		{
			Name: "vec_distance", Sig: "(metric: str, a: vec, b: vec) -> f64", Body: fn.General(distanceOfRow[T]),
			Doc: "Gives a distance, summed in f64, by the metric EUCLIDEAN (squared), COSINE, DOT_PRODUCT (negated) or MANHATTAN.",
		},
	})
}

// overloaded declares the name without a suffix, which stands for the f32 form unless that would narrow an operand.
func overloaded(narrow, wide fn.Decl) fn.Decl {
	return fn.Decl{
		Name: strings.TrimSuffix(narrow.Name, "_f32"), Sig: narrow.Sig,
		Doc: strings.TrimSuffix(narrow.Doc, ".") + "; it takes the f64 form if an operand is vec_f64 or vec_i64.",
		Shape: func(args []value.Type, _ int) (wires, results []value.Type, err error) {
			form := &narrow
			if slices.Contains(args, value.VecF64) || slices.Contains(args, value.VecI64) {
				form = &wide
			}
			sig := form.Signature()
			for _, p := range sig.Params {
				wires = append(wires, p.Type)
			}
			return wires, sig.Results, nil
		},
		Build: func(c *fn.Call) (fn.Body, error) {
			if slices.Contains(c.Wires, value.VecF64) {
				return wide.Body, nil
			}
			return narrow.Body, nil
		},
	}
}

func operands[T float](a, b string) (x, y []T, err error) {
	if x, y = value.Lanes[T](a), value.Lanes[T](b); len(x) != len(y) {
		return nil, nil, fmt.Errorf("the vectors differ in length: %d and %d", len(x), len(y))
	}
	return x, y, nil
}

func measure[T float](of func(x, y []T) float64) fn.Body {
	return fn.Try2(func(a, b string) (float64, error) {
		x, y, err := operands[T](a, b)
		return of(x, y), err
	})
}

func add[T float](dst []byte, a, b string) ([]byte, error) {
	x, y, err := operands[T](a, b)
	dst, sum := value.AppendLanes[T](dst, len(x))
	for i := range sum {
		sum[i] = x[i] + y[i]
	}
	return dst, err
}

func scale[T float](dst []byte, a string, k float64) []byte {
	x, factor := value.Lanes[T](a), T(k)
	dst, scaled := value.AppendLanes[T](dst, len(x))
	for i := range scaled {
		scaled[i] = x[i] * factor
	}
	return dst
}

func normalize[T float](dst []byte, a string) []byte {
	size := magnitude(value.Lanes[T](a))
	if size == 0 {
		return append(dst, a...)
	}
	return scale[T](dst, a, 1/size)
}

func cosine[T float](x, y []T) float64 { return overSizes(dot(x, y), magnitude(x), magnitude(y)) }

func overSizes(product, sizeX, sizeY float64) float64 {
	if sizeX == 0 || sizeY == 0 {
		return 0
	}
	return product / (sizeX * sizeY)
}

func magnitude[T float](x []T) float64 { return math.Sqrt(dot(x, x)) }

// dot sums in four interleaved parts. That order is Polydat's, and decides the last bits.
func dot[T float](x, y []T) float64 {
	var s0, s1, s2, s3 T
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += times(x[0], y[0])
		s1 += times(x[1], y[1])
		s2 += times(x[2], y[2])
		s3 += times(x[3], y[3])
	}
	sum := (s0 + s1) + (s2 + s3)
	for i := range x {
		sum += times(x[i], y[i])
	}
	return float64(sum)
}

// euclidean sums in the order of dot.
func euclidean[T float](x, y []T) float64 {
	var s0, s1, s2, s3 T
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += square(x[0] - y[0])
		s1 += square(x[1] - y[1])
		s2 += square(x[2] - y[2])
		s3 += square(x[3] - y[3])
	}
	sum := (s0 + s1) + (s2 + s3)
	for i := range x {
		sum += square(x[i] - y[i])
	}
	return math.Sqrt(float64(sum))
}

func square[T float](x T) T { return times(x, x) }

func times[T float](x, y T) T {
	return T(x * y) //nolint:unconvert // The conversion keeps the product from fusing with an addition.
}

func distanceOfRow[T float](r *fn.Row) error {
	x, y, err := operands[T](r.Arg(1).Span, r.Arg(2).Span)
	if err != nil {
		return err
	}
	d, err := distance(r.Arg(0).Span, x, y)
	r.SetWord(0, math.Float64bits(d))
	return err
}

func distance[T float](metric string, x, y []T) (sum float64, err error) {
	switch metric {
	case "EUCLIDEAN":
		for i := range x {
			sum += square(float64(x[i]) - float64(y[i]))
		}
	case "MANHATTAN":
		for i := range x {
			sum += math.Abs(float64(x[i]) - float64(y[i]))
		}
	case "DOT_PRODUCT":
		sum = -wideDot(x, y)
	case "COSINE":
		sum = 1 - overSizes(wideDot(x, y), math.Sqrt(wideDot(x, x)), math.Sqrt(wideDot(y, y)))
	default:
		err = fmt.Errorf("unknown metric %.40q: use EUCLIDEAN, COSINE, DOT_PRODUCT or MANHATTAN", metric)
	}
	return sum, err
}

func wideDot[T float](x, y []T) (sum float64) {
	for i := range x {
		sum += float64(float64(x[i]) * float64(y[i]))
	}
	return sum
}

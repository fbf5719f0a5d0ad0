// Package vectors holds the functions that make and combine vectors.
package vectors

import (
	"fmt"
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/hashing"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const laneSize = 4

// Family declares the functions.
func Family() fn.Family {
	decls := []fn.Decl{{
		Name: "hash_vec", Sig: "(seed: u64, dim: u64) -> vec_f32", Body: fn.TryText2(hashVector),
		Doc: "Hashes the seed to a vector of dim elements, each from -1 to 1.",
	}}
	for _, d := range []fn.Decl{
		{
			Name: "vec_add", Sig: "(a: vec_f32, b: vec_f32) -> vec_f32", Body: fn.TryText2(add),
			Doc: "Adds two vectors of the same length.",
		},
		{
			Name: "vec_scale", Sig: "(a: vec_f32, k: f64) -> vec_f32", Body: fn.Text2(scale),
			Doc: "Multiplies a vector by a number.",
		},
		{
			Name: "vec_norm", Sig: "(a: vec_f32) -> vec_f32", Body: fn.Text1(normalize),
			Doc: "Scales a vector to magnitude 1, unless its magnitude is 0.",
		},
		{
			Name: "vec_cosine", Sig: "(a: vec_f32, b: vec_f32) -> f64", Body: fn.Try2(cosine),
			Doc: "Gives the cosine of the angle between two vectors, or 0 if either has magnitude 0.",
		},
	} {
		typed := d
		typed.Name += "_f32"
		decls = append(decls, d, typed)
	}
	return fn.Family{Name: "Vectors", Decls: decls}
}

func hashVector(dst []byte, seed, dim uint64) ([]byte, error) {
	if dim > value.MaxSize/laneSize {
		return nil, fmt.Errorf("a vector of %d elements: %w", dim, value.ErrTooLarge)
	}
	dst, lanes := value.AppendLanes[float32](dst, int(dim))
	for i := range lanes {
		lanes[i] = float32(float64(hashing.Unit(hashing.Mix(seed))*2) - 1)
		seed += simd.Golden
	}
	return dst, nil
}

func sameLength(a, b string) error {
	if len(a) != len(b) {
		return fmt.Errorf("the vectors differ in length: %d and %d", len(a)/laneSize, len(b)/laneSize)
	}
	return nil
}

func add(dst []byte, a, b string) ([]byte, error) {
	if err := sameLength(a, b); err != nil {
		return nil, err
	}
	x, y := value.Lanes[float32](a), value.Lanes[float32](b)
	dst, sum := value.AppendLanes[float32](dst, len(x))
	for i := range sum {
		sum[i] = x[i] + y[i]
	}
	return dst, nil
}

func scale(dst []byte, a string, k float64) []byte {
	x, factor := value.Lanes[float32](a), float32(k)
	dst, scaled := value.AppendLanes[float32](dst, len(x))
	for i := range scaled {
		scaled[i] = x[i] * factor
	}
	return dst
}

func normalize(dst []byte, a string) []byte {
	size := magnitude(a)
	if size == 0 {
		return append(dst, a...)
	}
	return scale(dst, a, 1/size)
}

func cosine(a, b string) (float64, error) {
	if err := sameLength(a, b); err != nil {
		return 0, err
	}
	sizeA, sizeB := magnitude(a), magnitude(b)
	if sizeA == 0 || sizeB == 0 {
		return 0, nil
	}
	return dot(a, b) / (sizeA * sizeB), nil
}

func magnitude(a string) float64 { return math.Sqrt(dot(a, a)) }

// dot sums in four interleaved parts. That order is Polydat's, and decides the last bits.
func dot(a, b string) float64 {
	x, y := value.Lanes[float32](a), value.Lanes[float32](b)
	var s0, s1, s2, s3 float32
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += float32(x[0] * y[0])
		s1 += float32(x[1] * y[1])
		s2 += float32(x[2] * y[2])
		s3 += float32(x[3] * y[3])
	}
	sum := (s0 + s1) + (s2 + s3)
	for i := range x {
		sum += float32(x[i] * y[i])
	}
	return float64(sum)
}

// Package vectors holds the functions that make, combine and search vectors.
package vectors

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Family declares the functions.
func Family() fn.Family {
	const hashSig = "(seed: u64, dim: u64) -> vec_f32"
	decls := []fn.Decl{
		{
			Name: "hash_vec", Sig: hashSig, Body: fn.TryText2(hashVector),
			Doc: "Hashes the seed to a vector of dim elements, each from -1 to 1.",
		},
		{
			Name: "xxhash3_vec", Sig: hashSig, Body: fn.TryText2(xxh3Vector),
			Doc: "Hashes the seed with XXH3 to a vector of dim elements, each from -1 to 1.",
		},
		{
			Name: "lid_mle", Sig: "(distances: vec_f32, k: f64) -> f64", Body: fn.Map2(intrinsicDimension),
			Doc: "Estimates local intrinsic dimensionality from the first k of the ascending distances to a point's neighbors.",
		},
	}
	narrow, wide := algebra[float32](value.VecF32), algebra[float64](value.VecF64)
	for i := range narrow {
		decls = append(decls, overloaded(narrow[i], wide[i]), narrow[i], wide[i])
	}
	for _, t := range []value.Type{value.VecF32, value.VecF64, value.VecI32, value.VecI64} {
		decls = append(decls, fn.Decl{
			Name: "str_to_" + t.String(), Sig: "(s: str) -> " + t.String(), Body: fn.TryText1(parser(t.Elem())),
			Doc: "Reads a JSON array of numbers, each of which must fit " + t.Elem().String() + ".",
		})
	}
	for t := value.VecF16; t <= value.VecI64; t++ {
		decls = append(decls, access(t)...)
	}
	decls = slices.Concat(decls, lists[int32](value.VecI32), lists[int64](value.VecI64))
	return fn.Family{Name: "Vectors", Decls: decls}
}

// forType completes declarations that are written for any vector type, which their signatures spell "vec".
func forType(t value.Type, decls []fn.Decl) []fn.Decl {
	for i := range decls {
		decls[i].Name += "_" + t.Elem().String()
		decls[i].Sig = strings.ReplaceAll(decls[i].Sig, "vec", t.String())
	}
	return decls
}

func appendVector(dst []byte, dim uint64) ([]byte, []float32, error) {
	if dim > value.MaxSize/4 {
		return nil, nil, fmt.Errorf("a vector of %d elements: %w", dim, value.ErrTooLarge)
	}
	dst, lanes := value.AppendLanes[float32](dst, int(dim))
	return dst, lanes, nil
}

func signedUnit(hash uint64) float32 { return float32(float64(simd.UnitWord(hash)*2) - 1) }

func hashVector(dst []byte, seed, dim uint64) ([]byte, error) {
	dst, lanes, err := appendVector(dst, dim)
	for i := range lanes {
		lanes[i] = signedUnit(simd.HashWord(seed))
		seed += simd.Golden
	}
	return dst, err
}

func xxh3Vector(dst []byte, seed, dim uint64) ([]byte, error) {
	dst, lanes, err := appendVector(dst, dim)
	var key [16]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	for i := range lanes {
		binary.LittleEndian.PutUint64(key[8:], uint64(i))
		lanes[i] = signedUnit(xxh3.Hash(key[:]))
	}
	return dst, err
}

func intrinsicDimension(distances string, k float64) float64 {
	d := value.Lanes[float32](distances)
	if k < 2 || math.IsNaN(k) || len(d) < 2 {
		return 0
	}
	last := int(min(k, float64(len(d)))) - 1
	if d[last] <= 0 {
		return 0
	}
	var count, sum float64
	radius := libm.Log(float64(d[last]))
	for _, x := range d[:last] {
		if x > 0 {
			count++
			sum += radius - libm.Log(float64(x))
		}
	}
	if sum > 0 {
		return count / sum
	}
	return 0
}

// parser is stricter than the adapter from str, as Polydat's functions are: 1.0 is no integer here.
func parser(elem value.Type) func(dst []byte, text string) ([]byte, error) {
	return func(dst []byte, text string) ([]byte, error) {
		if !json.Valid(value.Raw(text)) || strings.TrimSpace(text)[0] != '[' {
			return nil, fmt.Errorf("%.40q is not a JSON array", text)
		}
		inside := strings.TrimSpace(text)
		if inside = strings.TrimSpace(inside[1 : len(inside)-1]); inside == "" {
			return dst, nil
		}
		// An element that holds a comma is no number, and neither is its first piece.
		for number := range strings.SplitSeq(inside, ",") {
			number = strings.TrimSpace(number)
			word, ok := parseElement(number, elem)
			if !ok {
				return nil, fmt.Errorf("the element %.40q does not fit %s", number, elem)
			}
			if dst = binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+elem.Size()]; len(dst) > value.MaxSize {
				return nil, value.ErrTooLarge
			}
		}
		return dst, nil
	}
}

func parseElement(number string, elem value.Type) (word uint64, ok bool) {
	if elem.IsSigned() {
		n, err := strconv.ParseInt(number, 10, 8*elem.Size())
		return uint64(n), err == nil
	}
	x, err := strconv.ParseFloat(number, 64)
	if elem == value.F32 {
		return uint64(math.Float32bits(float32(x))), err == nil && !math.IsInf(float64(float32(x)), 0)
	}
	return math.Float64bits(x), err == nil
}

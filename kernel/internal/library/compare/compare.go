// Package compare holds the comparisons, and the functions that choose between values.
package compare

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

type kernel = func(dst, a, b []uint64)

// Family declares the functions.
func Family() fn.Family {
	const textSig = "(a: str, b: str) -> u64"
	return fn.Family{Name: "Comparison and choice", Decls: slices.Concat(
		relations[uint64]("u64", simd.Eq, simd.Ne, simd.Lt, simd.Le),
		relations[float64]("f64", simd.FloatEq, simd.FloatNe, simd.FloatLt, simd.FloatLe),
		[]fn.Decl{
			{
				Name: "str_eq", Sig: textSig, Truth: true, Doc: "Gives 1 if the two texts have the same bytes, else 0.",
				Body: fn.Map2(func(a, b string) uint64 { return value.Bit(a == b) }),
			},
			{
				Name: "str_ne", Sig: textSig, Truth: true, Doc: "Gives 0 if the two texts have the same bytes, else 1.",
				Body: fn.Map2(func(a, b string) uint64 { return value.Bit(a != b) }),
			},
		},
		choices(),
	)}
}

func relations[T uint64 | float64](keyword string, eq, ne, lt, le kernel) []fn.Decl {
	relation := func(suffix, phrase string, scalar func(a, b T) uint64, k kernel) fn.Decl {
		return fn.Decl{
			Name: keyword + suffix, Sig: "(a: " + keyword + ", b: " + keyword + ") -> u64", Truth: true,
			Doc: "Gives 1 if a is " + phrase + " b, else 0.", Body: fn.Map2(scalar).Tuned(simd.Binary(k)),
		}
	}
	return []fn.Decl{
		relation("_eq", "equal to", func(a, b T) uint64 { return value.Bit(a == b) }, eq),
		relation("_ne", "not equal to", func(a, b T) uint64 { return value.Bit(a != b) }, ne),
		relation("_lt", "less than", func(a, b T) uint64 { return value.Bit(a < b) }, lt),
		relation("_le", "at most", func(a, b T) uint64 { return value.Bit(a <= b) }, le),
		relation("_gt", "greater than", func(a, b T) uint64 { return value.Bit(a > b) }, swapped(lt)),
		relation("_ge", "at least", func(a, b T) uint64 { return value.Bit(a >= b) }, swapped(le)),
	}
}

func swapped(k kernel) kernel { return func(dst, a, b []uint64) { k(dst, b, a) } }

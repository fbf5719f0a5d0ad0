package arith

import (
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func folds() []fn.Decl {
	return []fn.Decl{
		fold("sum", "Adds all its arguments, wrapping at 2^64.", 0, func(a, b uint64) uint64 { return a + b }, simd.Add),
		fold("product", "Multiplies all its arguments, wrapping at 2^64.", 1, func(a, b uint64) uint64 { return a * b }, simd.Mul),
		fold("min", "Gives the least of its arguments.", math.MaxUint64, func(a, b uint64) uint64 { return min(a, b) }, minAll),
		fold("max", "Gives the greatest of its arguments.", 0, func(a, b uint64) uint64 { return max(a, b) }, maxAll),
	}
}

func fold(name, doc string, identity uint64, scalar func(a, b uint64) uint64, kernel func(dst, a, b []uint64)) fn.Decl {
	body := fn.General(func(r *fn.Row) error {
		result := identity
		for i := range r.Len() {
			result = scalar(result, r.Word(i))
		}
		r.SetWord(0, result)
		return nil
	}).Tuned(func(out *value.Column, in []*value.Column) error {
		for i := range out.Words {
			out.Words[i] = identity
		}
		for _, c := range in {
			kernel(out.Words, out.Words, c.Words)
		}
		return nil
	})
	body.Total = true
	return fn.Decl{Name: name, Sig: "(values: u64...) -> u64", Doc: doc, Body: body}
}

func minAll(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = min(a[i], b[i])
	}
}

func maxAll(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = max(a[i], b[i])
	}
}

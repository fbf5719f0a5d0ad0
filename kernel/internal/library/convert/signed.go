package convert

import (
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
)

// signed declares arithmetic on i64. In two's complement the unsigned kernels give the same bits.
func signed() []fn.Decl {
	const sig = "(a: i64, b: i64) -> i64"
	return []fn.Decl{
		{
			Name: "i64_add", Sig: sig, Body: fn.Map2(func(a, b int64) int64 { return a + b }).Tuned(simd.Binary(simd.Add)),
			Doc: "Adds two signed integers, wrapping on overflow.",
		},
		{
			Name: "i64_sub", Sig: sig, Body: fn.Map2(func(a, b int64) int64 { return a - b }).Tuned(simd.Binary(simd.Sub)),
			Doc: "Subtracts the signed integer b from a, wrapping on overflow.",
		},
	}
}
